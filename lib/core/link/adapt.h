// What front ends write and their own pipelines accept, but this back end refuses or misreads.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve {

/// Keeps the module's meaning. It need not have passed the verifier, and may not before this.
void adaptToBackEnd(llvm::Module &module);

} // namespace bcresolve
