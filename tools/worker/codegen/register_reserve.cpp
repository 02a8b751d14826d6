#include "worker/codegen/register_reserve.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::worker {

void reserveForExternalCalls(llvm::Module &module, Registers counts) {
  llvm::LLVMContext &context = module.getContext();
  auto *type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), false);
  llvm::Function &standIn = *llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage,
                                                    "bcresolve.registers", module);
  // Without `naked`, it would save the registers that it names, and so have a stack.
  for (const auto kind : {llvm::Attribute::Naked, llvm::Attribute::NoInline,
                          llvm::Attribute::NoRecurse, llvm::Attribute::NoUnwind})
    standIn.addFnAttr(kind);
  for (const llvm::Function &function : module)
    if (!function.isDeclaration()) {
      for (const char *key : {"target-cpu", "target-features"})
        if (function.hasFnAttribute(key))
          standIn.addFnAttr(function.getFnAttribute(key));
      break;
    }

  std::string clobbers = "~{vcc}";
  for (const auto &[kind, count] :
       {std::pair('v', counts.vgprs), std::pair('a', counts.agprs), std::pair('s', counts.sgprs)})
    if (count > 0)
      clobbers += std::string(",~{") + kind + std::to_string(count - 1) + "}";
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", &standIn));
  builder.CreateCall(llvm::InlineAsm::get(type, "", clobbers, /*hasSideEffects=*/true));
  builder.CreateUnreachable();
  llvm::appendToCompilerUsed(module, {&standIn});
}

} // namespace bcresolve::worker
