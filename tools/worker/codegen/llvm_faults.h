// Where LLVM's back end makes wrong code, and what cures it. docs/support.md has the table.
#pragma once

#include <llvm/IR/LegacyPassManager.h>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace bcresolve::worker {

/// Hands the back end's passes on, with the cures among them.
class CuringPasses final : public llvm::legacy::PassManagerBase {
public:
  explicit CuringPasses(llvm::legacy::PassManagerBase &passes) : passes_(passes) {}
  void add(llvm::Pass *pass) override;

private:
  llvm::legacy::PassManagerBase &passes_;
};

/// Under AddressSanitizer the back end moves LDS to global memory, but only for plain accesses.
/// This makes the others plain, or fails.
void prepareSanitizedLds(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace bcresolve::worker
