// The back end works only with its own data layout, and front ends often state an old one.
#pragma once

#include "support/diagnostic.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Fails if anything that `module` keeps in memory lies elsewhere under the target's layout than
/// under `stated`. A layout that is empty or unreadable states nothing.
Error checkDataLayout(const llvm::Module &module, StringRef stated);

void adoptTargetLayout(llvm::Module &module);

} // namespace bcresolve
