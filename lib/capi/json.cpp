#include "capi/json.h"

#include "export/install_details.h"
#include "object/kernel_figures.h"
#include "search/advice.h"

namespace bcresolve {
namespace {

using llvm::json::Array;
using llvm::json::Value;

constexpr int schemaVersion = 1;

template <typename Range, typename Convert> Array arrayOf(const Range &items, Convert convert) {
  Array array;
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

const char *outcomeName(Outcome outcome) {
  static constexpr const char *names[] = {"not-set",  "absent", "empty", "duplicate",
                                          "rejected", "usable", "chosen"};
  return names[static_cast<size_t>(outcome)];
}

const char *statusName(Status status) {
  static constexpr const char *names[] = {"passed", "failed", "skipped", "warning"};
  return names[static_cast<size_t>(status)];
}

JsonObject diagnosticJson(const Diagnostic &diagnostic) {
  const auto noteJson = [](const Note &note) {
    return JsonObject{{"label", note.label}, {"text", jsonText(note.text)}};
  };
  llvm::json::Value location = nullptr;
  if (const std::optional<Location> &place = diagnostic.location)
    location = JsonObject{
        {"file", jsonText(place->file)}, {"line", place->line}, {"column", place->column}};
  // A warning that --strict has made an error has both codes.
  const char *code = diagnostic.code != BCR_OK ? errorCodeName(diagnostic.code)
                     : diagnostic.warningCode != BCR_WARNING_NONE
                         ? warningCodeName(diagnostic.warningCode)
                         : "";
  return JsonObject{{"code", jsonText(code)},
                    {"message", jsonText(diagnostic.message)},
                    {"fix", jsonText(diagnostic.fix)},
                    {"notes", arrayOf(diagnostic.notes, noteJson)},
                    {"location", std::move(location)}};
}

template <typename Number> Value optionJson(const std::optional<Number> &value) {
  return value;
}
Value optionJson(const std::string &text) {
  return jsonText(text);
}
Value optionJson(Language language) {
  return languageName(language);
}

JsonObject installJson(const System &system, const SearchStep &step) {
  const Install &install = *step.install;
  Value linker = nullptr;
  if (const auto found = findLinker(system, install))
    linker = JsonObject{{"path", jsonText(found->path)}, {"own", found->isOwn}};
  return JsonObject{
      {"directory", jsonText(install.directory)},
      {"root", jsonText(install.root)},
      {"origin", jsonText(step.origin)},
      {"layout", jsonText(step.layout)},
      {"rocm_version", jsonText(findRocmVersion(system, install).value_or(""))},
      {"producer", jsonText(install.ocml.producer)},
      {"llvm_major", install.ocml.llvmMajor ? Value(install.ocml.llvmMajor) : Value(nullptr)},
      {"targets", arrayOf(install.targets(), jsonText)},
      {"code_object_versions", Array(install.codeObjectVersions())},
      {"linker", std::move(linker)},
      {"verdict", outcomeName(step.outcome)},
      {"reason", jsonText(step.detail)}};
}

/// One at a time: as a tree, those of a large library would take gigabytes.
void writeKernels(llvm::json::OStream &json, ArrayRef<CodeObjectFacts> objects) {
  const auto argumentJson = [](const KernelArgument &argument) {
    return JsonObject{{"name", jsonText(argument.name)},
                      {"kind", jsonText(argument.kind)},
                      {"offset", argument.offset},
                      {"size", argument.size}};
  };
  for (const CodeObjectFacts &object : objects)
    for (const KernelFacts &kernel : object.kernels) {
      JsonObject entry{{"name", jsonText(kernel.name)},
                       {"target", jsonText(object.target())},
                       {"dynamic_stack", kernel.usesDynamicStack},
                       {"waves_limited_by", jsonText(kernel.occupancy.limitedBy)},
                       {"argument_bytes", kernel.argumentBytes},
                       {"arguments", arrayOf(kernel.arguments, argumentJson)}};
      for (const auto &[key, value] : figuresOf(kernel))
        entry[key] = value;
      json.value(std::move(entry));
    }
}

} // namespace

Value jsonText(StringRef text) {
  if (text.empty())
    return nullptr;
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

JsonObject errorJson(const Diagnostic &error) {
  return diagnosticJson(error);
}

JsonObject planJson(const System &system, const Options &options, const Plan &plan,
                    const SearchTrace &trace) {
  const Settings &settings = plan.settings;
  const auto fileJson = [](const PlannedFile &file) {
    return JsonObject{{"name", file.name},
                      {"path", jsonText(file.path)},
                      {"reason", jsonText(file.reason)},
                      {"generated", file.generated}};
  };
  const SearchStep *chosen = chosenStep(trace);
  JsonObject object{{"target", settings.target.str()},
                    {"processor", settings.target.processor.name},
                    {"isa_version", settings.isaNumber},
                    {"install", chosen ? Value(installJson(system, *chosen)) : Value(nullptr)},
                    {"files", arrayOf(plan.files, fileJson)}};
  const Options settled = asSettled(options, settings);
  for (const OptionRow &row : optionTable())
    if (row.shapesLink)
      object[row.name] =
          std::visit([&](auto member) { return optionJson(settled.*member); }, row.member);
  return object;
}

JsonObject symbolsJson(const std::map<std::string, std::string> &symbols) {
  JsonObject object;
  for (const auto &[expression, symbol] : symbols)
    object[llvm::json::ObjectKey(expression)] = jsonText(symbol);
  return object;
}

Array timesJson(ArrayRef<std::pair<std::string, double>> times) {
  return arrayOf(times, [](const auto &each) {
    return JsonObject{{"step", each.first}, {"seconds", each.second}};
  });
}

JsonObject verdictJson(const Verdict &verdict) {
  const auto checkJson = [](const Check &check) {
    JsonObject object = diagnosticJson(check.finding);
    object["name"] = check.name;
    object["status"] = statusName(check.status);
    return object;
  };
  return JsonObject{{"ran_on_gpu", verdict.ranOnGpu},
                    {"checks", arrayOf(verdict.checks, checkJson)}};
}

Array installsJson(const System &system, const SearchTrace &trace) {
  Array installs;
  for (const SearchStep &step : trace)
    if (step.isVerdict())
      installs.push_back(installJson(system, step));
  return installs;
}

Array gpusJson(ArrayRef<Gpu> gpus) {
  return arrayOf(gpus, [](const Gpu &gpu) {
    return JsonObject{{"node", gpu.node},
                      {"target", jsonText(gpu.effectiveProcessor)},
                      {"real_target", jsonText(gpu.realProcessor)},
                      {"overridden_by", jsonText(gpu.overriddenBy)},
                      {"hidden_by", jsonText(gpu.hiddenBy)}};
  });
}

Array codeObjectsJson(ArrayRef<CodeObjectFacts> objects) {
  return arrayOf(objects, [](const CodeObjectFacts &object) {
    return JsonObject{{"target", jsonText(object.target())},
                      {"processor", jsonText(object.processor)},
                      {"code_object_version", object.codeObjectVersion},
                      {"relocatable", object.isRelocatable},
                      {"undefined_symbols", arrayOf(object.undefinedSymbols, jsonText)}};
  });
}

std::string finishJson(JsonObject object, const Journal &journal,
                       const std::vector<CodeObjectFacts> *code) {
  object["schema_version"] = schemaVersion;
  object["warnings"] = arrayOf(journal.warnings, diagnosticJson);
  object["search"] = arrayOf(journal.trace, [](const SearchStep &step) {
    return JsonObject{{"origin", jsonText(step.origin)},
                      {"path", jsonText(step.path)},
                      {"outcome", outcomeName(step.outcome)},
                      {"detail", jsonText(step.detail)}};
  });
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream);
  json.object([&] {
    for (const auto *member : llvm::json::sortedElements(object))
      json.attribute(member->first, member->second);
    if (code)
      json.attributeArray("kernels", [&] { writeKernels(json, *code); });
  });
  return text;
}

} // namespace bcresolve
