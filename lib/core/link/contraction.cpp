#include "link/contraction.h"

#include "libraries/library_set.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

void forbidFusing(llvm::Instruction &instruction) {
  instruction.setHasAllowContract(false);
  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!call || call->getIntrinsicID() != llvm::Intrinsic::fmuladd)
    return;
  llvm::IRBuilder<> builder(call);
  builder.setFastMathFlags(call->getFastMathFlags());
  llvm::Value *product = builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1));
  call->replaceAllUsesWith(builder.CreateFAdd(product, call->getArgOperand(2)));
  call->eraseFromParent();
}

} // namespace

void applyContraction(llvm::Module &module, Contraction contraction) {
  if (contraction == Contraction::AsModuleSays)
    return;
  for (llvm::Function &function : module) {
    // A library's own helpers have no names.
    if (!function.hasName() || homeLibrary(function.getName()) ||
        function.hasFnAttribute(llvm::Attribute::StrictFP))
      continue;
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (contraction == Contraction::Off && llvm::isa<llvm::FPMathOperator>(instruction))
        forbidFusing(instruction);
      else if (instruction.getOpcode() == llvm::Instruction::FMul ||
               instruction.getOpcode() == llvm::Instruction::FAdd ||
               instruction.getOpcode() == llvm::Instruction::FSub)
        instruction.setHasAllowContract(true);
  }
}

} // namespace bcresolve
