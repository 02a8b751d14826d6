#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Up to LLVM 17 the back end rounds a small negative number to +0. For such an LLVM, this gives
/// each result of llvm.round its argument's sign.
void keepSignOfRounding(llvm::Module &module, unsigned llvmMajor);

} // namespace bcresolve
