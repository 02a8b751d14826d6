// Joins the caller's own modules into one, before the device libraries are linked.
#pragma once

#include "plan/settings.h"

#include <memory>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

using Modules = std::vector<std::unique_ptr<llvm::Module>>;

/// Links all of `inputs` into `module`, and of `libraries` what those or the names `alsoNeeded`
/// reach. The first library that defines a symbol supplies it. All share one context. `others` are
/// the facts of inputs that are not IR. A failure may leave `module` half linked.
Error joinInputs(llvm::Module &module, Modules inputs, Modules libraries,
                 ArrayRef<std::string> alsoNeeded = {}, ArrayRef<ModuleFacts> others = {});

Error duplicateSymbol(StringRef name, StringRef first, StringRef second);

} // namespace bcresolve
