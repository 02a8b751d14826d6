// Where this LLVM's AMDGPU back end aborts on code that the chip could run.
#pragma once

#include <llvm/Config/llvm-config.h>

namespace bcresolve {

/// Before gfx8, LLVM does f16 arithmetic in f32.
inline constexpr bool abortsOnHalfBeforeGfx8 = LLVM_VERSION_MAJOR < 22;
/// If the address is the same in every lane.
inline constexpr bool crashesOnAtomicUpdateOnGfx6 = LLVM_VERSION_MAJOR > 15;

} // namespace bcresolve
