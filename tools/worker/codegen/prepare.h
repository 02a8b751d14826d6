// What makes a code object mean what clang's does: its exports and its hidden arguments.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace bcresolve::worker {

void prepareForOptimiser(llvm::Module &module);
void prepareForBackEnd(llvm::Module &module, llvm::TargetMachine &machine, unsigned level);

} // namespace bcresolve::worker
