#pragma once

#include "llvm_versions/denormal_modes.h"
#include "plan/settings.h"

namespace bcresolve {

inline constexpr unsigned newestTestedLlvm = 23;

/// Writes a denormal mode with `setModes`, and asks LLVM's own accessors what it and the triple
/// mean. A release that has changed a spelling ignores the old one without a word.
Error checkHostReadsBack(llvm::function_ref<void(llvm::Function &, DenormalModes)> setModes);

/// For a module that this process's own LLVM will compile: fails if it cannot, and fills in the
/// code object version where that LLVM leaves no choice.
Error fitToHostLlvm(Settings &settings);

} // namespace bcresolve
