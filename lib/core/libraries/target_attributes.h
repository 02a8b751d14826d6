// Writes the settings into functions and modules, so that the code generator sees the same choices
// as the control constants.
#pragma once

#include "plan/settings.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace bcresolve {

inline constexpr llvm::StringLiteral ieeeModeKey = "amdgpu-ieee";
inline constexpr llvm::StringLiteral dx10ClampKey = "amdgpu-dx10-clamp";

/// The features that the target ID, the wave size and the caller add to the processor's own, such
/// as "+sramecc,-xnack,+wavefrontsize64", as far as this LLVM's back end takes them as features.
std::string chosenFeatures(const Settings &settings);

/// Fails if the caller asks for instructions that the processor does not have.
Error checkProcessorHasFeatures(const Settings &settings);

class TargetAttributes {
public:
  explicit TargetAttributes(const Settings &settings);

  /// A feature that a library function asks for and the processor lacks. LLVM would drop such a
  /// function, and with it the body of the kernel, without an error.
  std::optional<std::string> missingFeature(const llvm::Function &libraryFunction) const;

  /// Leaves the attributes that clang's -mlink-builtin-bitcode would.
  void applyToLibraryFunction(llvm::Function &function) const;

  /// These fill in whatever the caller's module, and one of its functions, leaves unsaid.
  void recordIn(llvm::Module &module) const;
  void recordIn(llvm::Function &function) const;

  bool lacks(StringRef feature) const;

private:
  /// The target's features that `own` does not mention, then `own`.
  std::vector<StringRef> withTargetFeatures(ArrayRef<StringRef> own) const;

  Settings settings_;
  /// Sorted, each with its sign.
  std::vector<std::string> features_;
  std::string joinedFeatures_;
  bool knowsProcessorFeatures_ = false;
};

} // namespace bcresolve
