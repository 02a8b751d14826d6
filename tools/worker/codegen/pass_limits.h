// Bounds on what LLVM's back end does in worse than linear time. docs/compiling.md has the table.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Pass;
namespace legacy {
class PassManagerBase;
} // namespace legacy
} // namespace llvm

namespace bcresolve::worker {

/// Adds one of the back end's passes, which LLVM calls `name`. Very long blocks are cut into
/// pieces, and a very large function is spared the optional passes that are quadratic in it.
void addWithinLimits(llvm::legacy::PassManagerBase &passes, llvm::Pass *pass, llvm::StringRef name);

} // namespace bcresolve::worker
