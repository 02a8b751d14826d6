// LLVM takes whatever follows an intrinsic's name for a list of types, and corrects it on reading.
// So a later LLVM's llvm.X.clamp.i32 would silently become this one's llvm.X.i32.
#pragma once

#include "support/text.h"

namespace bcresolve {

/// Whether `name` is of an intrinsic that this LLVM lacks, and would take for one that it has.
bool isMistakenForIntrinsic(StringRef name);

} // namespace bcresolve
