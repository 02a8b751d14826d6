// An undefined symbol is an error only if its use survives optimisation. These find that out before
// the slow steps, and end the worker with a reply that names each.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringSet.h>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// `others` are the symbols that the link will add. `optimise` is tried on the smallest kernel that
/// reaches each undefined one.
void refuseUndefinedEarly(const llvm::Module &module, const llvm::StringSet<> &others,
                          llvm::function_ref<void(llvm::Module &)> optimise);

/// For a module that has been optimised.
void refuseUndefined(const llvm::Module &module, const llvm::StringSet<> &others);

/// The back end would call one as a function, and crashes if it takes metadata.
void refuseUnknownIntrinsics(const llvm::Module &module);

} // namespace bcresolve::worker
