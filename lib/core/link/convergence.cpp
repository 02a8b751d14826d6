#include "link/convergence.h"

#include "link/exports.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace bcresolve {

void markConvergentCallers(llvm::Module &module) {
  std::vector<llvm::GlobalValue *> pending;
  std::vector<llvm::CallBase *> indirectCalls;
  const auto mark = [&](llvm::Function &function) {
    // Nothing calls a kernel.
    if (function.isConvergent() || isKernel(function))
      return;
    function.setConvergent();
    pending.push_back(&function);
  };
  for (llvm::Function &function : module) {
    if (function.isConvergent()) {
      pending.push_back(&function);
      if (isWrittenByClang(function))
        continue;
    }
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        if (call->isConvergent())
          mark(function);
        else if (!llvm::isa<llvm::Function>(
                     call->getCalledOperand()->stripPointerCastsAndAliases()) &&
                 !call->isInlineAsm())
          indirectCalls.push_back(call);
      }
  }
  while (!pending.empty()) {
    llvm::GlobalValue *callee = pending.back();
    pending.pop_back();
    for (llvm::Use &use : callee->uses()) {
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser()); call && call->isCallee(&use))
        mark(*call->getFunction());
      else if (auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(use.getUser()))
        pending.push_back(alias);
      else if (!isKernel(*llvm::cast<llvm::Function>(callee->getAliaseeObject())))
        for (llvm::CallBase *indirect : std::exchange(indirectCalls, {})) {
          indirect->setConvergent();
          mark(*indirect->getFunction());
        }
    }
  }
}

} // namespace bcresolve
