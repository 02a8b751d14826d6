#include "libraries/target_attributes.h"

#include "libraries/instruction_gaps.h"
#include "llvm_versions/denormal_modes.h"
#include "llvm_versions/llvm_compat.h"
#include "llvm_versions/target_spelling.h"
#include "support/options.h"
#include "target/feature_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

constexpr llvm::StringLiteral featuresKey = "target-features";

StringRef attributeOf(const llvm::Function &function, StringRef key) {
  return function.getFnAttribute(key).getValueAsString();
}

std::vector<StringRef> ownFeatures(const llvm::Function &function) {
  return meantFeatures(attributeOf(function, featuresKey));
}

/// LLVM's table leaves out features that every processor has, so absence proves nothing for those.
bool someProcessorLists(StringRef feature) {
  return llvm::any_of(knownProcessorNames(), [&](StringRef processor) {
    return llvm::is_contained(processorFeatures(processor), feature);
  });
}

bool isTargetIdFeature(StringRef feature) {
  return feature.substr(1) == "xnack" || feature.substr(1) == "sramecc";
}

std::string featuresFor(const Settings &settings, bool withTargetId) {
  const TargetId &target = settings.target;
  const auto setting = [&](const char *name, std::optional<bool> on) {
    return on && withTargetId ? compose("{0}{1},", *on ? "+" : "-", name) : "";
  };
  return compose("{0}{1}+wavefrontsize{2}{3}{4}", setting("sramecc", target.sramEcc),
                 setting("xnack", target.xnack), settings.waveSize,
                 settings.features.empty() ? "" : ",", settings.features);
}

/// A kernel sets these for all that it calls, and LLVM inlines only between functions that agree.
void addKernelModes(const Settings &settings, const llvm::Function &function,
                    llvm::AttrBuilder &attributes) {
  if (settings.ieeeModeOff && !function.hasFnAttribute(ieeeModeKey))
    attributes.addAttribute(ieeeModeKey, "false");
  if (settings.dx10ClampOff && !function.hasFnAttribute(dx10ClampKey))
    attributes.addAttribute(dx10ClampKey, "false");
}

} // namespace

std::string chosenFeatures(const Settings &settings) {
  return featuresFor(settings, LLVM_VERSION_MAJOR < firstLlvmWithTargetIdFlags);
}

Error checkProcessorHasFeatures(const Settings &settings) {
  if (settings.features.empty())
    return Error::success();
  Settings plain = settings;
  plain.features.clear();
  const TargetAttributes attributes(plain);
  for (StringRef feature : splitAt(settings.features, ','))
    if (feature.consume_front("+") && attributes.lacks(feature))
      return fail(
          BCR_ERROR_CONFLICT,
          compose("{0} does not have the feature {1}", plain.target.processor.name, feature),
          compose("leave it out of {0}", optionName(&Options::features)));
  return Error::success();
}

TargetAttributes::TargetAttributes(const Settings &settings) : settings_(settings) {
  for (const std::string &feature : processorFeatures(settings.target.processor.name))
    features_.push_back("+" + feature);
  knowsProcessorFeatures_ = !features_.empty();
  const std::string chosen = featuresFor(settings, !settings.targetIdInFlags);
  for (StringRef feature : splitAt(chosen, ',')) {
    llvm::erase_if(features_, [&](StringRef each) { return each.substr(1) == feature.substr(1); });
    features_.push_back(feature.str());
  }
  llvm::sort(features_);
  joinedFeatures_ = llvm::join(features_, ",");
}

std::vector<StringRef> TargetAttributes::withTargetFeatures(ArrayRef<StringRef> own) const {
  std::vector<StringRef> merged;
  for (StringRef feature : features_)
    if (llvm::none_of(own, [&](StringRef each) { return each.substr(1) == feature.substr(1); }))
      merged.push_back(feature);
  for (StringRef feature : own)
    if (!settings_.targetIdInFlags || !isTargetIdFeature(feature))
      merged.push_back(feature);
  return merged;
}

bool TargetAttributes::lacks(StringRef feature) const {
  if (isKnownToLack(settings_.target.processor, feature))
    return true;
  return knowsProcessorFeatures_ && !llvm::is_contained(features_, "+" + feature.str()) &&
         someProcessorLists(feature);
}

std::optional<std::string>
TargetAttributes::missingFeature(const llvm::Function &libraryFunction) const {
  for (StringRef feature : ownFeatures(libraryFunction))
    if (startsWith(feature, "+") && lacks(feature.drop_front()))
      return feature.drop_front().str();
  return std::nullopt;
}

void TargetAttributes::applyToLibraryFunction(llvm::Function &function) const {
  llvm::AttrBuilder attributes(function.getContext());
  attributes.addAttribute("target-cpu", settings_.target.processor.name);
  std::vector<StringRef> own = ownFeatures(function);
  // A newer library may name what this back end still takes for granted, and would warn of.
  llvm::erase_if(own, [](StringRef feature) {
    return !surelyKnowsFeature(LLVM_VERSION_MAJOR, feature.drop_front());
  });
  if (own.empty()) {
    attributes.addAttribute(featuresKey, joinedFeatures_);
  } else {
    std::vector<StringRef> merged = withTargetFeatures(own);
    llvm::sort(merged);
    attributes.addAttribute(featuresKey, llvm::join(merged, ","));
  }
  addKernelModes(settings_, function, attributes);

  // "dynamic" takes the module's mode, as does an absent f32 mode; a fixed mode stays.
  auto [general, f32] = denormalModesOf(function);
  if (startsWith(general, "dynamic"))
    general = settings_.flushesAllTypes ? flushMode : keepMode;
  else if (general.empty())
    general = keepMode;
  if (f32.empty() || startsWith(f32, "dynamic"))
    f32 = settings_.daz ? flushMode : keepMode;
  if (general == keepMode)
    setDenormalModes(function, {"", f32 == keepMode ? "" : f32});
  else
    setDenormalModes(function, {general, f32});
  function.addFnAttrs(attributes);
}

void TargetAttributes::recordIn(llvm::Function &function) const {
  llvm::AttrBuilder attributes(function.getContext());
  attributes.addAttribute("target-cpu", settings_.target.processor.name);
  // A caller needs every feature of its callee, or LLVM will not inline the call.
  const std::vector<StringRef> own = ownFeatures(function);
  attributes.addAttribute(featuresKey,
                          own.empty() ? joinedFeatures_ : llvm::join(withTargetFeatures(own), ","));
  addKernelModes(settings_, function, attributes);
  function.addFnAttrs(attributes);

  const DenormalModes modes = denormalModesOf(function);
  const StringRef f32 = modes.effectiveF32();
  // Keeping denormals needs saying only where a later link would assume the opposite.
  const bool needsSaying = settings_.daz || settings_.target.processor.flushesDenormals;
  if (startsWith(f32, "dynamic") || (f32.empty() && needsSaying))
    setDenormalModes(function, {modes.general, settings_.daz ? flushMode : keepMode});
  else if (hasIgnoredDenormalModes(function))
    setDenormalModes(function, modes);
}

void TargetAttributes::recordIn(llvm::Module &module) const {
  completeTriple(module);
  if (settings_.targetIdInFlags)
    addTargetIdFlags(module, settings_.target);
  if (!module.getModuleFlag(codeObjectVersionFlag()))
    module.addModuleFlag(llvm::Module::Error, codeObjectVersionFlag(),
                         100 * settings_.codeObjectVersion);
}

} // namespace bcresolve
