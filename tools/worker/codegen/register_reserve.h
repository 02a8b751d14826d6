// A kernel's descriptor must declare every register that its callees use, or it corrupts other
// waves. LLVM counts only the code that it generates itself, so a user's objects get a stand-in
// that uses as many.
#pragma once

#include "object/code_object.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// LLVM takes a call to another file, or through a pointer, to need as much as any function of this
/// one.
void reserveForExternalCalls(llvm::Module &module, Registers counts);

} // namespace bcresolve::worker
