// Turns what LLVM would print, abort with or crash on into reply records.
#ifndef BCRESOLVE_WORKER_DIAGNOSTICS_H
#define BCRESOLVE_WORKER_DIAGNOSTICS_H

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace bcresolve::worker {

/// From now on the first error ends the request, and warnings and dropped functions are replied.
void replyWithDiagnostics(llvm::LLVMContext &context);

/// Whether the back end has removed a function that was in use.
bool anyFunctionDropped();

} // namespace bcresolve::worker

#endif
