#include "link/rounding.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace bcresolve {

void keepSignOfRounding(llvm::Module &module, unsigned llvmMajor) {
  constexpr unsigned lastFaultyLlvm = 17;
  if (llvmMajor > lastFaultyLlvm)
    return;
  std::vector<llvm::CallInst *> calls;
  for (llvm::Function &function : module)
    if (function.getIntrinsicID() == llvm::Intrinsic::round)
      for (llvm::User *user : function.users())
        calls.push_back(llvm::cast<llvm::CallInst>(user));
  for (llvm::CallInst *call : calls) {
    const auto *only =
        call->hasOneUse() ? llvm::dyn_cast<llvm::IntrinsicInst>(call->user_back()) : nullptr;
    if (only && only->getIntrinsicID() == llvm::Intrinsic::copysign &&
        only->getArgOperand(0) == call)
      continue;
    llvm::Value *mended =
        llvm::IRBuilder<>(call->getNextNode())
            .CreateBinaryIntrinsic(llvm::Intrinsic::copysign, call, call->getArgOperand(0));
    call->replaceUsesWithIf(mended, [&](llvm::Use &use) { return use.getUser() != mended; });
  }
}

} // namespace bcresolve
