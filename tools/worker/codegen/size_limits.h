// Bounds on what LLVM does in worse than linear time. docs/compiling.md has the table.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
class Pass;
namespace legacy {
class PassManagerBase;
} // namespace legacy
} // namespace llvm

namespace bcresolve::worker {

/// Where copies of inlined functions would add more than `inliningBudget` to one function, those
/// that add most stay calls.
void limitInlining(llvm::Module &module);

/// Adds one of the back end's passes, which LLVM calls `name`. Very long blocks are cut into
/// pieces, and a very large function is spared the optional passes that are quadratic in it.
void addWithinLimits(llvm::legacy::PassManagerBase &passes, llvm::Pass *pass, llvm::StringRef name);

} // namespace bcresolve::worker
