// Bounds on what LLVM does in worse than linear time. Ordinary kernels reach none.
#pragma once

namespace llvm {
class Module;
class Pass;
} // namespace llvm

namespace bcresolve::worker {

/// Where copies of inlined functions would add more than `inliningBudget` to one function, those
/// that add most stay calls.
void limitInlining(llvm::Module &module);

/// Two of these go around straight-line strength reduction, which compares each address with all
/// before it. They keep it from a function that computes very many.
llvm::Pass *createAddressLimit(bool starts);

/// A pass that cuts very long blocks into pieces. Instruction selection, the scheduler and the
/// register allocator's evictions are each quadratic in one block.
llvm::Pass *createBlockCutter();

} // namespace bcresolve::worker
