#include "target/machine.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace bcresolve {
namespace {

std::string nodesFolder(const System &system) {
  const std::string folder = system.builtIn("/sys/class/kfd/kfd/topology/nodes");
  return system.isDirectory(folder) ? folder
                                    : system.builtIn("/sys/devices/virtual/kfd/kfd/topology/nodes");
}

std::optional<Gpu> readNode(StringRef propertiesText, unsigned node) {
  llvm::StringMap<uint64_t> properties;
  for (StringRef line : textLines(propertiesText)) {
    const StringRef key = line.take_until([](char c) { return c == ' ' || c == '\t'; });
    if (uint64_t value = 0; !line.drop_front(key.size()).trim().getAsInteger(10, value))
      properties[key] = value;
  }
  const auto version = static_cast<unsigned>(properties.lookup("gfx_target_version"));
  if (version == 0 && properties.lookup("simd_count") == 0)
    return std::nullopt;
  Gpu gpu;
  gpu.node = node;
  if (version != 0)
    gpu.realProcessor = processorName(version / 10000, version / 100 % 100, version % 100);
  gpu.effectiveProcessor = gpu.realProcessor;
  gpu.uniqueId = properties.lookup("unique_id");
  gpu.renderMinor = static_cast<unsigned>(properties.lookup("drm_render_minor"));
  return gpu;
}

std::vector<Gpu> readTopology(const System &system) {
  const std::string folder = nodesFolder(system);
  std::vector<Gpu> gpus;
  const auto names = system.list(folder);
  for (const std::string &name : names ? *names : std::vector<std::string>()) {
    // A container may not read the nodes that it was not given; the runtime skips them too.
    const auto properties = system.readText(joinPath(folder, name + "/properties"));
    if (const auto node = parseUnsigned(name); node && properties)
      if (auto gpu = readNode(*properties, *node))
        gpus.push_back(std::move(*gpu));
  }
  llvm::sort(gpus, [](const Gpu &left, const Gpu &right) { return left.node < right.node; });
  return gpus;
}

/// The runtime takes exactly MAJOR.MINOR.STEPPING, in decimal, with nothing after it.
std::optional<std::string> parseOverride(StringRef value) {
  const std::vector<StringRef> fields = splitAt(value.ltrim(), '.');
  if (fields.size() != 3)
    return std::nullopt;
  const auto major = parseUnsigned(fields[0]);
  const auto minor = parseUnsigned(fields[1]);
  const auto stepping = parseUnsigned(fields[2]);
  if (!major || !minor || !stepping || *minor > 15 || *stepping > 15)
    return std::nullopt;
  const std::string name = processorName(*major, *minor, *stepping);
  return findProcessor(name) ? std::optional(name) : std::nullopt;
}

Diagnostic malformedOverride(const std::string &variable, StringRef value) {
  const std::string cleaned = value.trim(" \t\r\n\"'").lower();
  std::string digits = cleaned;
  llvm::erase_if(digits, [](char c) { return c == '.'; });
  const std::string name = parseOverride(cleaned).value_or(
      parseOverride(cleaned + ".0").value_or(startsWith(digits, "gfx") ? digits : "gfx" + digits));
  std::string fix = compose("unset {0}, or give it three numbers: 10.3.0 means gfx1030", variable);
  if (const auto meant = findProcessor(name); meant && meant->known)
    fix = compose("export {0}={1}.{2}.{3}", variable, meant->isaNumber / 1000,
                  meant->isaNumber / 100 % 10, meant->isaNumber % 100);
  return warning(compose("{0} is {1}, which ROCm's runtime refuses; it is ignored here", variable,
                         quote(value)),
                 fix);
}

void applyOverride(const System &system, Gpu &gpu, Warnings &warnings) {
  const std::string general = "HSA_OVERRIDE_GFX_VERSION";
  const std::string perNode = compose("{0}_{1}", general, gpu.node);
  const std::string variable = system.variable(perNode) ? perNode : general;
  const std::optional<std::string> value = system.variable(variable);
  if (!value)
    return;
  const std::optional<std::string> name = parseOverride(*value);
  if (name) {
    gpu.effectiveProcessor = *name;
    gpu.overriddenBy = *name == gpu.realProcessor ? "" : variable;
    if (gpu.overriddenBy.empty() || findProcessor(*name)->known)
      return;
  }
  Diagnostic problem =
      name ? warning(compose("{0} is {1}, which means {2}, and that is not a known processor",
                             variable, quote(*value), *name),
                     compose("unset {0}, or correct it: 10.3.0 means gfx1030", variable))
           : malformedOverride(variable, *value);
  if (llvm::none_of(warnings, [&](const Diagnostic &d) { return d.message == problem.message; }))
    warnings.push_back(std::move(problem));
}

/// The GPUs whose "GPU-<16 hex digits>" starts with `prefix`.
std::vector<size_t> gpusWithUuid(StringRef prefix, ArrayRef<Gpu> gpus) {
  std::vector<size_t> matches;
  for (size_t index = 0; index < gpus.size(); ++index)
    if (gpus[index].uniqueId != 0 &&
        startsWith(compose("GPU-{0:x-16}", gpus[index].uniqueId), prefix))
      matches.push_back(index);
  return matches;
}

/// ROCr reads an entry leniently, but a repeated or ambiguous one ends the list.
std::vector<size_t> selectAsRocr(StringRef list, ArrayRef<Gpu> gpus) {
  list.consume_back(",");
  const std::vector<StringRef> entries = splitAt(list, ',');
  std::vector<size_t> chosen;
  if (llvm::is_contained(entries, ""))
    return chosen;
  for (StringRef entry : entries) {
    const std::string lowered = entry.trim().lower();
    StringRef text = lowered;
    std::vector<size_t> matches;
    if (text.consume_front("gpu-")) {
      if (!text.empty())
        matches = gpusWithUuid("GPU-" + text.str(), gpus);
    } else if (const auto index = parseUnsigned(text.ltrim('+'), 0);
               index && *index < gpus.size()) {
      matches = {*index};
    }
    if (matches.size() != 1 || llvm::is_contained(chosen, matches.front()))
      break;
    chosen.push_back(matches.front());
  }
  return chosen;
}

/// HIP 6 takes an entry only as it would print it, but passes over a repeat and drops quotes.
std::vector<size_t> selectAsHip(StringRef list, ArrayRef<Gpu> gpus) {
  std::vector<size_t> chosen;
  for (StringRef entry : splitAt(list.trim('"'), ',')) {
    std::vector<size_t> matches;
    if (startsWith(entry, "GPU-"))
      matches = gpusWithUuid(entry, gpus);
    else if (const auto index = parseUnsigned(entry);
             index && *index < gpus.size() && entry == std::to_string(*index))
      matches = {*index};
    if (matches.empty())
      break;
    if (!llvm::is_contained(chosen, matches.front()))
      chosen.push_back(matches.front());
  }
  return chosen;
}

void applyFilter(const System &system, const char *variable,
                 std::vector<size_t> (*select)(StringRef, ArrayRef<Gpu>), std::vector<Gpu> &visible,
                 std::vector<Gpu> &hidden) {
  const std::optional<std::string> value = system.variable(variable);
  if (!value)
    return;
  const std::vector<size_t> chosen = select(*value, visible);
  for (size_t index = 0; index < visible.size(); ++index)
    if (!llvm::is_contained(chosen, index)) {
      hidden.push_back(visible[index]);
      hidden.back().hiddenBy = variable;
    }
  std::vector<Gpu> kept;
  kept.reserve(chosen.size());
  for (size_t index : chosen)
    kept.push_back(visible[index]);
  visible = std::move(kept);
}

} // namespace

std::vector<Gpu> findGpus(const System &system, Warnings &warnings) {
  std::vector<Gpu> gpus = readTopology(system);
  for (Gpu &gpu : gpus)
    applyOverride(system, gpu, warnings);
  std::vector<Gpu> hidden;
  applyFilter(system, "ROCR_VISIBLE_DEVICES", selectAsRocr, gpus, hidden);
  const bool hipIsSet = system.variable("HIP_VISIBLE_DEVICES").has_value();
  applyFilter(system, hipIsSet ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES", selectAsHip, gpus,
              hidden);
  llvm::append_range(gpus, hidden);
  return gpus;
}

std::string Gpu::describe() const {
  std::string text =
      compose("node {0}: {1}", node,
              realProcessor.empty() ? "a GPU that this kernel does not name" : realProcessor);
  if (!overriddenBy.empty())
    text += compose(", run as {0} by {1}", effectiveProcessor, overriddenBy);
  return hiddenBy.empty() ? text : text + ", hidden by " + hiddenBy;
}

std::vector<std::string> visibleTargets(ArrayRef<Gpu> gpus) {
  std::vector<std::string> targets;
  for (const Gpu &gpu : gpus)
    if (gpu.hiddenBy.empty() && !gpu.effectiveProcessor.empty() &&
        !llvm::is_contained(targets, gpu.effectiveProcessor))
      targets.push_back(gpu.effectiveProcessor);
  return targets;
}

Expected<std::vector<std::string>> machineTargets(const System &system, Warnings &warnings) {
  const std::vector<Gpu> gpus = findGpus(system, warnings);
  if (std::vector<std::string> targets = visibleTargets(gpus); !targets.empty())
    return targets;

  const std::string fix = "name a target, such as gfx90a or gfx1100";
  if (gpus.empty())
    return fail(BCR_ERROR_NO_TARGET, "no target was given, and this machine shows no AMD GPU", fix,
                {{"searched", nodesFolder(system)}});
  if (const std::string &variable = gpus.front().hiddenBy; !variable.empty())
    return fail(BCR_ERROR_NO_TARGET,
                compose("no target was given, and {0}={1} hides every GPU", variable,
                        quote(*system.variable(variable))),
                compose("unset {0}, or {1}", variable, fix));
  return fail(BCR_ERROR_NO_TARGET,
              "no target was given, and this kernel is too old to say which GPU it drives",
              fix + "; `rocminfo | grep gfx` shows yours");
}

} // namespace bcresolve
