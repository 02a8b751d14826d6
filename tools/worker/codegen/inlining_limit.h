#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Where copies of inlined functions would add more than `inliningBudget` to one function, those
/// that add most stay calls.
void limitInlining(llvm::Module &module);

} // namespace bcresolve::worker
