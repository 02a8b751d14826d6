#pragma once

#include <llvm/IR/IRBuilder.h>

namespace bcresolve {

/// Emits HIP's printf, which hands its arguments to the host through ockl. Each argument must be
/// an i32, an i64, a double or a generic pointer. May split the builder's block.
llvm::Value *emitHostcallPrintf(llvm::IRBuilder<> &builder,
                                llvm::ArrayRef<llvm::Value *> arguments);

} // namespace bcresolve
