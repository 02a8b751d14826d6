// Copies some of a module into a new one, in a time that depends only on what is copied.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>

namespace llvm {
class GlobalValue;
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// `roots`, which are definitions of one module, as they are. Then all that they reach, in the
/// order of first use and made internal.
std::unique_ptr<llvm::Module> extract(llvm::ArrayRef<const llvm::GlobalValue *> roots);

} // namespace bcresolve::worker
