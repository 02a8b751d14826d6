// Splits a linked module by kernel, so that the parts can be compiled side by side and cached
// apart.
//
// A part gets its own copy of each function and small constant that it uses, and of LDS, which no
// two kernels share anyway. All else is defined once, and whatever reaches it goes into the same
// part: so the optimiser still sees every use of a variable, and the back end every function that
// a pointer can lead to. TargetMachine::splitModule was rejected: its parts depend on their number
// and on each other's sizes, and so would not stay the same when one kernel changes.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Whether assembly, or a pass that works on the whole, may tie any of its globals to any other.
/// Then it can be neither split nor renamed.
bool hasHiddenTies(const llvm::Module &module);

/// Calls `take` with each part, in the module's order. That may be `module` itself.
void forEachPart(llvm::Module &module, llvm::function_ref<void(llvm::Module &)> take);

} // namespace bcresolve::worker
