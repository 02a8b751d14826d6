#include "llvm_versions/denormal_modes.h"

#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Function.h>

#if LLVM_VERSION_MAJOR >= 17
#include <llvm/IR/AttributeMask.h>
#endif

namespace bcresolve {
namespace {

/// The mode for results, then that for inputs. The index has two bits for each, results lowest.
constexpr StringRef modeNames[] = {"ieee,ieee",
                                   "preserve-sign,ieee",
                                   "positive-zero,ieee",
                                   "dynamic,ieee",
                                   "ieee,preserve-sign",
                                   "preserve-sign,preserve-sign",
                                   "positive-zero,preserve-sign",
                                   "dynamic,preserve-sign",
                                   "ieee,positive-zero",
                                   "preserve-sign,positive-zero",
                                   "positive-zero,positive-zero",
                                   "dynamic,positive-zero",
                                   "ieee,dynamic",
                                   "preserve-sign,dynamic",
                                   "positive-zero,dynamic",
                                   "dynamic,dynamic"};

} // namespace

std::optional<DenormalModes> decodeDenormalModes(uint64_t value) {
  const uint64_t general = value % std::size(modeNames);
  const uint64_t f32 = value / std::size(modeNames);
  if (f32 >= std::size(modeNames))
    return std::nullopt;
  return DenormalModes{modeNames[general], f32 == general ? StringRef() : modeNames[f32]};
}

DenormalModes denormalModesOf(const llvm::Function &function) {
#if LLVM_VERSION_MAJOR >= 23
  if (function.hasFnAttribute(llvm::Attribute::DenormalFPEnv))
    return decodeDenormalModes(function.getDenormalFPEnv().toIntValue()).value_or(DenormalModes());
#endif
  return {function.getFnAttribute(denormalKey).getValueAsString(),
          function.getFnAttribute(denormalF32Key).getValueAsString()};
}

void setDenormalModes(llvm::Function &function, DenormalModes modes) {
  llvm::AttributeMask stale;
  stale.addAttribute(denormalKey).addAttribute(denormalF32Key);
  llvm::AttrBuilder attributes(function.getContext());
#if LLVM_VERSION_MAJOR >= 23
  stale.addAttribute(llvm::Attribute::DenormalFPEnv);
  // No text is read as "ieee".
  if (!modes.effectiveF32().empty())
    attributes.addDenormalFPEnvAttr({llvm::parseDenormalFPAttribute(modes.general),
                                     llvm::parseDenormalFPAttribute(modes.effectiveF32())});
#else
  if (!modes.general.empty())
    attributes.addAttribute(denormalKey, modes.general);
  if (!modes.f32.empty())
    attributes.addAttribute(denormalF32Key, modes.f32);
#endif
  function.removeFnAttrs(stale);
  function.addFnAttrs(attributes);
}

bool hasIgnoredDenormalModes(const llvm::Function &function) {
  return LLVM_VERSION_MAJOR >= 23 &&
         (function.hasFnAttribute(denormalKey) || function.hasFnAttribute(denormalF32Key));
}

} // namespace bcresolve
