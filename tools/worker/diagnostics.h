// Turns what LLVM would print, abort with, crash on or hang in into the worker's reply.
#pragma once

#include "worker/codegen/back_end_errors.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Once for the process.
void replyOnFatalErrors();

/// While one lives, the first error in the module's context ends the worker, with what in the
/// module has caused it. Warnings go into the report.
class BackEndScope {
public:
  BackEndScope(const llvm::Module &module, const Origin &origin, const MachineChoice &machine);
  BackEndScope(const BackEndScope &) = delete;
  BackEndScope &operator=(const BackEndScope &) = delete;
  ~BackEndScope();
};

/// Within such a scope.
[[noreturn]] void endInBackEnd(BackEndFailure failure);

/// Must be on while the back end runs. If that has removed a function that was in use, turning it
/// off ends the worker.
void watchBackEnd(bool on);

} // namespace bcresolve::worker
