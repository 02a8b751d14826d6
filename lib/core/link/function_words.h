// What one function says about the settings in which the functions of a module may differ.
#pragma once

#include "plan/settings.h"

#include <llvm/IR/Attributes.h>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace bcresolve {

/// LLVM has no attributes for these controls. An input's own are kept in them when it joins others.
inline constexpr llvm::StringLiteral finiteOnlyKey = "bcresolve-finite-only";
inline constexpr llvm::StringLiteral unsafeMathKey = "bcresolve-unsafe-math";
inline constexpr llvm::StringLiteral roundedSqrtKey = "bcresolve-correctly-rounded-sqrt";
/// Marks a function whose wave size is that of the whole module.
inline constexpr llvm::StringLiteral speaksForModuleKey = "bcresolve-speaks-for-module";

/// The metadata that names a function's input, from the joining of inputs until the link.
inline constexpr llvm::StringLiteral inputNameKey = "bcresolve.input";

/// Each is unset where the function is silent.
struct FunctionWords {
  std::optional<unsigned> waveSize;
  bool namesBothWaveSizes = false;
  std::optional<bool> daz, flushesAllTypes, ieeeModeOff, dx10ClampOff;
  std::optional<bool> finiteOnly, unsafeMath, correctlyRoundedSqrt;
  /// clang writes no attribute when it keeps denormals, so its silence is not the chip's default.
  bool isByClang = false;
};

std::optional<bool> switchOf(const llvm::Function &function, StringRef key);

/// Each line of the module's llvm.ident.
std::vector<StringRef> producersOf(const llvm::Module &module);

class WordReader {
public:
  explicit WordReader(const llvm::Module &module);

  FunctionWords read(const llvm::Function &function);
  /// For a module with no function.
  FunctionWords silence() const;

private:
  bool namesClang_ = false;
  /// Whether clang's functions can be told from those of other inputs.
  bool hasClangsMark_ = false;
  /// Most functions of a module have the same attributes, with a long list of features.
  std::optional<std::pair<llvm::AttributeSet, bool>> lastAsked_;
  FunctionWords lastWords_;
};

} // namespace bcresolve
