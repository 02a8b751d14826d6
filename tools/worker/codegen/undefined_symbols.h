// Finds undefined symbols before the back end spends its time on the module.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringSet.h>

#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

using Names = std::vector<std::string>;

/// What `module` uses, and neither it nor `others` nor the linker defines.
Names findUndefined(const llvm::Module &module, const llvm::StringSet<> &others = {});

/// The same before the optimiser, which may yet drop a use: `optimise` is tried on the smallest
/// kernel that reaches each. It may miss some, and never finds too many.
Names findUndefinedEarly(const llvm::Module &module, const llvm::StringSet<> &others,
                         llvm::function_ref<void(llvm::Module &)> optimise);

/// The back end would take them for ordinary functions, or crash.
Names findUnknownIntrinsics(const llvm::Module &module);

} // namespace bcresolve::worker
