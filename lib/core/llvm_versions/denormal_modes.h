// What a function does with denormals, the numbers too small for a float's full precision. Up to
// LLVM 22 two string attributes say so, and from 23 on the attribute denormal_fpenv.
#pragma once

#include "support/text.h"

namespace llvm {
class Function;
} // namespace llvm

namespace bcresolve {

inline constexpr llvm::StringLiteral denormalKey = "denormal-fp-math";
inline constexpr llvm::StringLiteral denormalF32Key = "denormal-fp-math-f32";
inline constexpr llvm::StringLiteral flushMode = "preserve-sign,preserve-sign";
inline constexpr llvm::StringLiteral keepMode = "ieee,ieee";

/// In the words of the string attributes. Either is empty if it is not stated.
struct DenormalModes {
  StringRef general;
  StringRef f32;

  StringRef effectiveF32() const { return f32.empty() ? general : f32; }
};

/// From the number that denormal_fpenv holds; nothing if it has bits that are not known.
std::optional<DenormalModes> decodeDenormalModes(uint64_t value);

/// Reads either spelling.
DenormalModes denormalModesOf(const llvm::Function &function);

/// Writes the spelling that this LLVM's back end obeys, and removes the other.
void setDenormalModes(llvm::Function &function, DenormalModes modes);

/// Whether `function` has a spelling that this LLVM's back end would ignore.
bool hasIgnoredDenormalModes(const llvm::Function &function);

} // namespace bcresolve
