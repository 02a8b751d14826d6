// Whether a multiply and an add may become one instruction, which rounds once.
#pragma once

#include "plan/settings.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Before the libraries are linked: they say for each operation whether it may be fused.
void applyContraction(llvm::Module &module, Contraction contraction);

} // namespace bcresolve
