// A function that works across a wave is "convergent": no call of it may move into a branch. So
// are its callers, which only clang marks by itself.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// After the link, when the libraries have said which of their functions are.
void markConvergentCallers(llvm::Module &module);

} // namespace bcresolve
