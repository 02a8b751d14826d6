#include "plan/settings.h"

#include "plan/features.h"
#include "support/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>

namespace bcresolve {
namespace {

std::string show(bool value) {
  return value ? "on" : "off";
}
std::string show(unsigned value) {
  return std::to_string(value);
}

Error contradiction(const ModuleFacts &facts, StringRef what, StringRef stated, StringRef where,
                    StringRef asked, std::string fix) {
  return fail(
      BCR_ERROR_CONFLICT,
      compose("{0} was built with {1} {2}, but {3} was asked for", facts.name, what, stated, asked),
      std::move(fix), {{"set by", where.str()}});
}

std::string nameOf(const char *words) {
  return words;
}

/// With the command's other flags that set the same.
std::string nameOf(Option option) {
  const bool isFastMath =
      option == Option(&Options::finiteOnly) || option == Option(&Options::unsafeMath);
  const char *other = option == Option(&Options::daz) ? " and --no-daz"
                      : isFastMath                    ? " and --fast-math"
                                                      : "";
  return optionName(option) + (currentFrontEnd() == FrontEnd::Command ? other : "");
}

bool belongsTo(const Processor &processor, StringRef family) {
  // The families before gfx9 have no generic target, and go by the major version.
  return processor.name == family || processor.family == family ||
         (processor.isaNumber < 9000 &&
          family == compose("gfx{0}-generic", processor.isaNumber / 1000));
}

/// Takes the module's word for `setting`, and records the first contradiction.
class Reconciler {
public:
  explicit Reconciler(const ModuleFacts &facts) : facts_(facts) {}

  /// `option` is what the caller would have asked with.
  template <typename T, typename Name>
  void adopt(std::optional<T> &setting, const Stated<T> &stated, const char *what, Name option) {
    if (!stated || conflict_)
      return;
    if (setting && *setting != stated->value)
      conflict_ = takeDiagnostic(contradiction(
          facts_, what, show(stated->value), stated->where, show(*setting),
          compose("leave out {0}, or build the module again to match", nameOf(option))));
    setting = stated->value;
  }

  void adopt(Request &request, const FunctionFacts &stated) {
    adopt(request.waveSize, stated.waveSize, "wave size", &Options::waveSize);
    adopt(request.daz, stated.daz, "denormal flushing", &Options::daz);
    adopt(request.finiteOnly, stated.finiteOnly, "finite-only maths", &Options::finiteOnly);
    adopt(request.unsafeMath, stated.unsafeMath, "unsafe maths", &Options::unsafeMath);
    adopt(request.correctlyRoundedSqrt, stated.correctlyRoundedSqrt, "correctly rounded sqrt",
          currentFrontEnd() == FrontEnd::Command ? "--[no-]correctly-rounded-sqrt"
                                                 : "the option for it");
  }

  Error result() { return conflict_ ? fail(*conflict_) : Error::success(); }

private:
  const ModuleFacts &facts_;
  std::optional<Diagnostic> conflict_;
};

Error adoptModuleFacts(Request &request, TargetId &target, const ModuleFacts &facts) {
  const Processor &processor = target.processor;
  if (facts.processor && facts.processor->value != processor.name)
    return contradiction(
        facts, "target", facts.processor->value, facts.processor->where, processor.name,
        compose("leave out the target, or build the module again for {0}", processor.name));
  if (facts.family && !belongsTo(processor, facts.family->value))
    return contradiction(
        facts, "target", facts.family->value, facts.family->where, processor.name,
        compose("name a processor of that family, or build the module again for {0}",
                processor.name));
  if (facts.isaNumber && !isIsaNumberOf(processor, facts.isaNumber->value))
    return contradiction(facts, "ISA number", show(facts.isaNumber->value), facts.isaNumber->where,
                         compose("{0} ({1})", processor.name, processor.isaNumber),
                         "remove __oclc_ISA_version from the module: linking defines it");
  Reconciler reconciler(facts);
  if (processor.hasSramEcc)
    reconciler.adopt(target.sramEcc, facts.sramEcc, "sramecc", "the target's sramecc setting");
  if (processor.hasXnack)
    reconciler.adopt(target.xnack, facts.xnack, "xnack", "the target's xnack setting");
  reconciler.adopt(request.codeObjectVersion, facts.codeObjectVersion, "code object version",
                   &Options::codeObjectVersion);
  for (const FunctionFacts &stated : facts.ofFunctions) {
    Request ofFunction = request;
    reconciler.adopt(ofFunction, stated);
  }
  reconciler.adopt(request, facts);
  return reconciler.result();
}

template <typename T>
Error unsupported(std::string message, const ModuleFacts &facts, const Stated<T> &stated,
                  Option option, const std::string &wanted) {
  if (!stated)
    return fail(BCR_ERROR_CONFLICT, std::move(message),
                compose(currentFrontEnd() == FrontEnd::Command ? "leave out {0}, or pass {0} {1}"
                                                               : "leave out {0}, or set it to {1}",
                        optionName(option), wanted));
  return fail(BCR_ERROR_CONFLICT, std::move(message),
              compose("build {0} again with {1} in its place", facts.name, wanted),
              {{"set by", stated->where}});
}

Error checkWaveSize(const Processor &processor, unsigned size, const ModuleFacts &facts,
                    const Stated<unsigned> &stated) {
  if (size == 32 ? processor.hasWave32 : processor.hasWave64)
    return Error::success();
  return unsupported(compose("{0} has no wave size {1}: it runs only waves of {2}", processor.name,
                             size, processor.defaultWaveSize()),
                     facts, stated, &Options::waveSize, show(processor.defaultWaveSize()));
}

Error checkAgainstProcessor(const Settings &settings, const ModuleFacts &facts) {
  const Processor &processor = settings.target.processor;
  for (const FunctionFacts &stated : facts.ofFunctions)
    if (const Stated<unsigned> &size = stated.waveSize)
      if (Error error = checkWaveSize(processor, size->value, facts, size))
        return error;
  if (Error error = checkWaveSize(processor, settings.waveSize, facts, facts.waveSize))
    return error;
  const unsigned version = settings.codeObjectVersion;
  if (version != 0 && (version < oldestCodeObjectVersion || version > newestCodeObjectVersion))
    return unsupported(compose("code object version {0} is not supported", version), facts,
                       facts.codeObjectVersion, &Options::codeObjectVersion, "4, 5 or 6");
  if (version != 0 && version < 6 && processor.isGeneric())
    return unsupported(compose("the generic target {0} needs code object version 6, not {1}",
                               processor.name, version),
                       facts, facts.codeObjectVersion, &Options::codeObjectVersion, "6");
  return Error::success();
}

/// An earlier LLVM that will generate the code has a default of its own.
unsigned versionImplied(const ModuleFacts &facts, const Request &request) {
  return request.llvmMajor.value_or(firstLlvmWithVersion5) < firstLlvmWithVersion5
             ? 4
             : facts.impliedCodeObjectVersion->value;
}

/// Follows clang 19, which treats the three languages differently.
bool linksAsanRuntime(const Settings &settings, Warnings &warnings) {
  const std::string option = optionName(&Options::asan);
  if (settings.language == Language::OpenMp) {
    warnings.push_back(
        warning(BCR_WARNING_OPTION_IGNORED,
                compose("{0} is ignored for OpenMP, as clang 19 ignores it", option),
                compose("leave out {0}; asanrtl.bc is linked if the module calls it", option)));
    return false;
  }
  if (settings.target.xnack.value_or(false))
    return true;
  const bool links = settings.language == Language::OpenCl;
  const Processor &processor = settings.target.processor;
  warnings.push_back(warning(
      BCR_WARNING_OPTION_IGNORED,
      compose("{0} {1} without xnack+ in the target", option,
              links ? "does not work" : "is ignored"),
      processor.hasXnack ? compose("use the target {0}:xnack+", processor.name)
                         : compose("leave out {0}: {1} has no xnack", option, processor.name)));
  return links;
}

} // namespace

Options asSettled(Options options, const Settings &settings) {
  options.language = settings.language;
  options.waveSize = settings.waveSize;
  options.codeObjectVersion = settings.codeObjectVersion;
  options.daz = settings.daz;
  options.finiteOnly = settings.finiteOnly;
  options.unsafeMath = settings.unsafeMath;
  options.correctlyRoundedSqrt = settings.correctlyRoundedSqrt;
  options.asan = settings.asan;
  options.features = settings.features;
  return options;
}

std::string Settings::identity() const {
  const Choices &choices = *this;
  return std::string(reinterpret_cast<const char *>(&choices), sizeof choices) + target.str() +
         " " + features;
}

Settings Settings::with(const FunctionChoices &choices) const {
  Settings changed = *this;
  static_cast<FunctionChoices &>(changed) = choices;
  return changed;
}

Expected<Settings> settle(const Request &request, TargetId target, const ModuleFacts &facts,
                          Warnings &warnings) {
  Request merged = request;
  if (Error error = takeSettingsFromFeatures(merged, target))
    return error;
  if (Error error = adoptModuleFacts(merged, target, facts))
    return error;
  if (Error error = checkFeatures(merged, facts, warnings))
    return error;

  Settings settings{{std::move(target), merged.features}, {}};
  const Processor &processor = settings.target.processor;
  settings.language = facts.isOpenCl ? Language::OpenCl : merged.language;
  settings.waveSize = merged.waveSize.value_or(processor.defaultWaveSize());
  settings.codeObjectVersion = merged.codeObjectVersion.value_or(
      processor.isGeneric()            ? 6
      : facts.impliedCodeObjectVersion ? versionImplied(facts, merged)
                                       : facts.usualCodeObjectVersion.value_or(0));
  settings.isaNumber = processor.isaNumber;
  settings.daz = merged.daz.value_or(processor.flushesDenormals);
  settings.isDazByDefault = !merged.daz;
  if (merged.fpContract)
    settings.contraction = *merged.fpContract ? Contraction::On : Contraction::Off;
  settings.targetIdInFlags = merged.llvmMajor.value_or(0) >= firstLlvmWithTargetIdFlags;
  settings.finiteOnly = merged.finiteOnly.value_or(false);
  settings.unsafeMath = merged.unsafeMath.value_or(false);
  // An OpenCL module does not say whether it was built to need this, so only the caller relaxes it.
  settings.correctlyRoundedSqrt =
      merged.correctlyRoundedSqrt.value_or(merged.language != Language::OpenCl);
  if (Error error = checkAgainstProcessor(settings, facts))
    return error;
  settings.asan = merged.asan.value_or(false) && linksAsanRuntime(settings, warnings);
  // The runtime names these settings, and the back end has no switch for them: one code serves
  // both.
  if (processor.alwaysReplays)
    settings.target.xnack.reset();
  if (LLVM_VERSION_MAJOR < processor.firstLlvmWithSramEcc)
    settings.target.sramEcc.reset();
  return settings;
}

Error checkLlvmKnows(unsigned major, const Settings &settings) {
  const Processor &processor = settings.target.processor;
  if (major < processor.firstLlvm)
    return fail(BCR_ERROR_UNSUPPORTED_TARGET,
                compose("LLVM {0} does not know {1}, whichever device libraries it is given", major,
                        processor.name),
                compose("use a compiler built on LLVM {0} or later", processor.firstLlvm));
  if (processor.lastLlvm != 0 && major > processor.lastLlvm)
    return fail(BCR_ERROR_UNSUPPORTED_TARGET,
                compose("LLVM {0} no longer knows {1}", major, processor.name),
                compose("use a compiler built on LLVM {0} or earlier, or the target {1}",
                        processor.lastLlvm, processor.family));
  if (major < 19 && settings.codeObjectVersion >= 6)
    return fail(BCR_ERROR_CONFLICT, compose("LLVM {0} cannot write code object version 6", major),
                "use version 4 or 5, or a compiler built on LLVM 19 or later");
  return Error::success();
}

bool isIsaNumberOf(const Processor &processor, unsigned value) {
  const unsigned expected = processor.isaNumber;
  if (!processor.known)
    return true;
  // A generic stands for one of its members, and AMD may change which.
  if (processor.isGeneric())
    return value / 1000 == expected / 1000;
  // Up to ROCm 2.6 the value was the digits of the name.
  return value == expected || processor.name == compose("gfx{0}", value);
}

} // namespace bcresolve
