// Library functions as machine code, which a quick compile only links.
#pragma once

#include "worker/codegen/back_end.h"

namespace llvm {
class Function;
} // namespace llvm

namespace bcresolve::worker {

/// It depends on nothing else in the function's module. It has no object if it needs a stack, LDS,
/// a hidden input or another function, or is too small for a call to pay.
LibraryFunction compileAlone(const llvm::Function &function, const MachineChoice &choice,
                             BackEnds &backEnds);

/// Before the optimiser, so that the kernels ask for no hidden input on behalf of `functions`.
void describeInputs(llvm::Module &module, llvm::ArrayRef<LibraryFunction> functions);

/// After it, so that the kernels' descriptors cover `functions`.
void reserveRegistersFor(llvm::Module &module, llvm::ArrayRef<LibraryFunction> functions);

} // namespace bcresolve::worker
