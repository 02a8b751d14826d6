// Where a module names its chip and its xnack and sramecc settings. From LLVM 23 on the triple may
// name the chip, and from 24 on the settings are module flags, and an error among the features.
#pragma once

#include "plan/settings.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

inline constexpr llvm::StringLiteral xnackFlag = "amdgpu.xnack";
inline constexpr llvm::StringLiteral sramEccFlag = "amdgpu.sramecc";

/// "gfx942" for "amdgpu9.42-amd-amdhsa", "gfx9-4-generic" for "amdgpu9.4-amd-amdhsa", and empty for
/// a triple with no version.
std::string processorInTriple(StringRef triple);

/// Gives `module` a triple that this LLVM knows, unless it has one.
void completeTriple(llvm::Module &module);

/// Adds the module flags for the settings that `target` has.
void addTargetIdFlags(llvm::Module &module, const TargetId &target);

} // namespace bcresolve
