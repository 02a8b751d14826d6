#include "link/function_words.h"

#include "libraries/target_attributes.h"
#include "link/exports.h"
#include "llvm_versions/denormal_modes.h"
#include "target/feature_names.h"

#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

std::optional<bool> flushesIn(StringRef mode) {
  if (mode.empty() || startsWith(mode, "dynamic"))
    return std::nullopt;
  return mode.contains("preserve-sign") || mode.contains("positive-zero");
}

std::optional<bool> isOff(const llvm::Function &function, StringRef key) {
  const std::optional<bool> on = switchOf(function, key);
  return on ? std::optional(!*on) : std::nullopt;
}

void readWaveSize(StringRef features, FunctionWords &words) {
  if (!features.contains("wavefrontsize"))
    return;
  for (StringRef feature : meantFeatures(features)) {
    if (!isOneOf(feature.drop_front(), {"wavefrontsize32", "wavefrontsize64"}))
      continue;
    const unsigned size = endsWith(feature, "64") == (feature.front() == '+') ? 64 : 32;
    words.namesBothWaveSizes |= words.waveSize.value_or(size) != size;
    words.waveSize = size;
  }
}

} // namespace

std::optional<bool> switchOf(const llvm::Function &function, StringRef key) {
  const llvm::Attribute attribute = function.getFnAttribute(key);
  return attribute.isValid() ? std::optional(attribute.getValueAsString() != "false")
                             : std::nullopt;
}

std::vector<StringRef> producersOf(const llvm::Module &module) {
  std::vector<StringRef> lines;
  if (const llvm::NamedMDNode *producers = module.getNamedMetadata("llvm.ident"))
    for (const llvm::MDNode *producer : producers->operands())
      for (const llvm::MDOperand &operand : producer->operands())
        if (const auto *text = llvm::dyn_cast_or_null<llvm::MDString>(operand.get()))
          lines.push_back(text->getString());
  return lines;
}

WordReader::WordReader(const llvm::Module &module)
    : namesClang_(llvm::any_of(producersOf(module),
                               [](StringRef line) { return line.contains("clang version"); })),
      hasClangsMark_(namesClang_ && llvm::any_of(module, isWrittenByClang)) {}

FunctionWords WordReader::silence() const {
  FunctionWords words;
  words.isByClang = namesClang_;
  return words;
}

FunctionWords WordReader::read(const llvm::Function &function) {
  const std::pair asked(function.getAttributes().getFnAttrs(), isKernel(function));
  if (std::exchange(lastAsked_, asked) == asked)
    return lastWords_;
  const auto attribute = [&](StringRef key) {
    return function.getFnAttribute(key).getValueAsString();
  };
  FunctionWords words;
  words.isByClang = hasClangsMark_ ? isWrittenByClang(function) : namesClang_;
  readWaveSize(attribute("target-features"), words);
  const DenormalModes modes = denormalModesOf(function);
  words.daz = flushesIn(modes.effectiveF32());
  words.flushesAllTypes = flushesIn(modes.general);
  words.ieeeModeOff = isOff(function, ieeeModeKey);
  words.dx10ClampOff = isOff(function, dx10ClampKey);
  words.finiteOnly = switchOf(function, finiteOnlyKey);
  words.unsafeMath = switchOf(function, unsafeMathKey);
  words.correctlyRoundedSqrt = switchOf(function, roundedSqrtKey);

  // clang leaves out what is LLVM's default, after it has compiled the source to rely on that.
  if (words.isByClang && isKernel(function))
    if (const auto processor = findProcessor(attribute("target-cpu").split(':').first)) {
      words.waveSize = words.waveSize.value_or(processor->defaultWaveSize());
      if (modes.effectiveF32().empty())
        words.daz = false;
    }
  return lastWords_ = words;
}

} // namespace bcresolve
