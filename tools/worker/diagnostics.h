// Turns what LLVM would print, abort with or crash on into reply records.
#ifndef BCRESOLVE_WORKER_DIAGNOSTICS_H
#define BCRESOLVE_WORKER_DIAGNOSTICS_H

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Once for the process: a fatal error or a crash becomes its last reply.
void replyOnFatalErrors();

/// From now on the first error ends the worker, and warnings and dropped functions are replied.
void replyWithDiagnostics(llvm::LLVMContext &context);

/// While one lives, a failure's reply says what in `module` has caused it.
class CauseScope {
public:
  explicit CauseScope(const llvm::Module &module);
  CauseScope(const CauseScope &) = delete;
  CauseScope &operator=(const CauseScope &) = delete;
  ~CauseScope();
};

/// Must be on while the back end runs.
void watchForDroppedFunctions(bool on);

/// Whether the back end has removed a function that was in use.
bool anyFunctionDropped();

} // namespace bcresolve::worker

#endif
