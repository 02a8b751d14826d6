#include "plan/features.h"

#include "support/options.h"
#include "target/feature_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace bcresolve {
namespace {

bool hasSign(StringRef feature) {
  return startsWith(feature, "+") || startsWith(feature, "-");
}

std::string adviceForUnknown(StringRef feature, StringRef otherwise) {
  const StringRef name = feature.trim().ltrim("+-");
  const std::optional<std::string> near =
      surelyKnowsFeature(newestReadLlvm, name) ? name.str() : suggestFeature(name);
  const std::string meant = (startsWith(feature.trim(), "-") ? "-" : "+") + near.value_or("");
  return near && meant != feature ? compose("did you mean {0}? If not, {1}", meant, otherwise)
                                  : otherwise.str();
}

/// The back end fails on an instruction that it lacks, so to ignore such a feature changes nothing.
bool namesInstructions(StringRef name) {
  return endsWith(name, "-insts") || endsWith(name, "-inst");
}

Error checkKnown(StringRef feature, StringRef function, unsigned reader, const ModuleFacts &facts,
                 Warnings &warnings) {
  const StringRef name = feature.drop_front();
  // A later LLVM may well know it.
  if (hasSign(feature) && (reader > LLVM_VERSION_MAJOR || !surelyLacksFeature(reader, name)))
    return Error::success();
  Diagnostic finding{
      BCR_ERROR_INVALID_MODULE,
      compose("{0} asks for the target feature {1}, which LLVM {2} does not know", facts.name,
              quote(hasSign(feature) ? name : feature), LLVM_VERSION_MAJOR),
      adviceForUnknown(feature, "leave it out of \"target-features\", or generate the code with "
                                "the LLVM that made the module"),
      {{"set by", "function " + quote(function)}}};
  const bool isFromLaterLlvm =
      surelyKnowsFeature(newestReadLlvm, name) ||
      (!suggestFeature(name) && (namesInstructions(name) || facts.clangMajor >= newestReadLlvm));
  if (!hasSign(feature) || !isFromLaterLlvm)
    return fail(std::move(finding));
  warnings.push_back(warning(BCR_WARNING_UNKNOWN_FEATURE, finding.message + " and will ignore",
                             finding.fix, finding.notes));
  return Error::success();
}

} // namespace

Error takeSettingsFromFeatures(Request &request, TargetId &target) {
  if (request.features.empty())
    return Error::success();
  std::vector<std::string> others;
  for (StringRef feature : splitAt(request.features, ',')) {
    const StringRef name = feature.drop_front();
    const bool on = feature.front() == '+';
    const auto take = [](auto &setting, auto value) {
      return std::exchange(setting, value).value_or(value) == value;
    };
    bool fits = true;
    if (name == "xnack")
      fits = target.processor.hasXnack ? take(target.xnack, on) : !on;
    else if (name == "sramecc")
      fits = target.processor.hasSramEcc ? take(target.sramEcc, on) : !on;
    else if (name == "wavefrontsize32" || name == "wavefrontsize64")
      fits = take(request.waveSize, endsWith(name, "64") == on ? 64U : 32U);
    else
      others.push_back(feature.str());
    if (!fits)
      return fail(BCR_ERROR_CONFLICT,
                  compose("the feature {0} contradicts the target, or the wave size", feature),
                  compose("leave it out of {0}", optionName(&Options::features)));
  }
  request.features = llvm::join(others, ",");
  return Error::success();
}

Error checkFeatures(const Request &request, const ModuleFacts &facts, Warnings &warnings) {
  const unsigned reader = std::max<unsigned>(request.llvmMajor.value_or(0), LLVM_VERSION_MAJOR);
  for (const auto &[feature, function] : facts.features)
    if (Error error = checkKnown(feature, function, reader, facts, warnings))
      return error;
  if (request.features.empty())
    return Error::success();
  const std::string leaveOut = compose("leave it out of {0}", optionName(&Options::features));
  for (StringRef feature : splitAt(request.features, ',')) {
    if (surelyLacksFeature(reader, feature.drop_front()))
      return fail(BCR_ERROR_INVALID_ARGUMENT,
                  compose("LLVM {0} has no target feature {1}", reader, quote(feature.substr(1))),
                  adviceForUnknown(feature, leaveOut));
    const auto opposite =
        facts.features.find((feature.front() == '+' ? "-" : "+") + feature.substr(1).str());
    if (opposite != facts.features.end())
      return fail(BCR_ERROR_CONFLICT,
                  compose("{0} was built with the feature {1}, but {2} was asked for", facts.name,
                          opposite->first, feature),
                  leaveOut + ", or build the module again to match",
                  {{"set by", "function " + quote(opposite->second)}});
  }
  return Error::success();
}

} // namespace bcresolve
