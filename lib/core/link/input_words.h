// A control constant speaks for its whole module. Once inputs are joined, it would speak for all.
#pragma once

#include "plan/settings.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Where the inputs do not all say the same, moves each one's word into its own functions. An input
/// with no function, such as a control file, goes on speaking for all.
void confineControls(ArrayRef<llvm::Module *> inputs, ArrayRef<ModuleFacts> facts);

} // namespace bcresolve
