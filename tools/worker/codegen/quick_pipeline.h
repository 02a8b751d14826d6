#pragma once

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace bcresolve::worker {

/// Whether each kernel, without the libraries' code, is small enough for the quick way. A larger
/// one gains little from it, and needs its registers.
bool isSmall(const llvm::Module &module);

/// Inlines and cleans up, which is nearly all that code with no loops needs. Any other module gets
/// the usual pipeline for `level`.
void optimiseQuickly(llvm::Module &module, llvm::TargetMachine &machine, unsigned level);

} // namespace bcresolve::worker
