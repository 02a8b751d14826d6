#include "translate/newer_ir.h"

#include "llvm_versions/bitcode_differences.h"
#include "llvm_versions/llvm_compat.h"
#include "translate/intrinsic_names.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

llvm::Function *calleeOf(llvm::Value &value) {
  auto *call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call ? call->getCalledFunction() : nullptr;
}

/// By name, because the way to look an intrinsic up has changed.
void replaceCall(llvm::CallInst &call, StringRef intrinsic, ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Type *, 4> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  const llvm::FunctionCallee callee = call.getModule()->getOrInsertFunction(
      intrinsic, llvm::FunctionType::get(call.getType(), types, /*isVarArg=*/false));
  call.replaceAllUsesWith(llvm::IRBuilder<>(&call).CreateCall(callee, arguments));
  call.eraseFromParent();
}

/// In LLVM 22 and 23 a buffer's size is always 64 bits wide. Before, it had 32, and LLVM does not
/// upgrade that; from 24 on the name says how wide.
void widenBufferSizes(llvm::Function &intrinsic) {
  constexpr unsigned sizeArgument = 2;
  constexpr const char *stem = "llvm.amdgcn.make.buffer.rsrc";
  const bool isForThisLlvm = LLVM_VERSION_MAJOR < 22 && !endsWith(intrinsic.getName(), ".i32");
  if (LLVM_VERSION_MAJOR >= 24 || isForThisLlvm || !startsWith(intrinsic.getName(), stem) ||
      intrinsic.arg_size() <= sizeArgument || !intrinsic.getReturnType()->isPointerTy() ||
      !intrinsic.getArg(0)->getType()->isPointerTy() ||
      !intrinsic.getArg(sizeArgument)->getType()->isIntegerTy(32))
    return;
  const std::string name =
      compose("{0}.p{1}.p{2}", stem, intrinsic.getReturnType()->getPointerAddressSpace(),
              intrinsic.getArg(0)->getType()->getPointerAddressSpace());
  // It may have that very name.
  intrinsic.setName(name + ".i32");
  for (llvm::User *user : llvm::make_early_inc_range(intrinsic.users())) {
    if (calleeOf(*user) != &intrinsic)
      continue;
    auto &call = llvm::cast<llvm::CallInst>(*user);
    llvm::IRBuilder<> builder(&call);
    llvm::SmallVector<llvm::Value *, 4> arguments(call.args());
    arguments[sizeArgument] = builder.CreateZExt(arguments[sizeArgument], builder.getInt64Ty());
    replaceCall(call, name, arguments);
  }
  if (intrinsic.use_empty())
    intrinsic.eraseFromParent();
}

bool hasKnownType(llvm::Function &intrinsic) {
  llvm::SmallVector<llvm::Type *, 4> overloads;
#if LLVM_VERSION_MAJOR >= 23
  return llvm::Intrinsic::isSignatureValid(&intrinsic, overloads);
#else
  return llvm::Intrinsic::getIntrinsicSignature(&intrinsic, overloads);
#endif
}

} // namespace

void respellNewerIr(llvm::Module &module) {
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    const llvm::Attribute uniform = function.getFnAttribute(uniformWorkGroupSizeKey);
    if (LLVM_VERSION_MAJOR < since::bareUniformWorkGroupSize && uniform.isValid() &&
        uniform.getValueAsString().empty())
      function.addFnAttr(uniformWorkGroupSizeKey, "true");
    if (function.isIntrinsic())
      widenBufferSizes(function);
  }
}

void replaceAsyncLoads(llvm::Module &module) {
  bool hasReplaced = false;
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    const StringRef name = function.getName();
    if (!function.isIntrinsic() || function.getIntrinsicID() != llvm::Intrinsic::not_intrinsic ||
        !(name.contains(".load.async.lds") || startsWith(name, "llvm.amdgcn.load.async.to.lds")))
      continue;
    const auto [before, after] = name.split(".async");
    function.replaceAllUsesWith(
        module.getOrInsertFunction((before + after).str(), function.getFunctionType()).getCallee());
    function.eraseFromParent();
    hasReplaced = true;
  }
  constexpr unsigned forVectorMemory = 0x3F70;
  for (const StringRef name : {"llvm.amdgcn.asyncmark", "llvm.amdgcn.wait.asyncmark"}) {
    llvm::Function *mark = hasReplaced ? module.getFunction(name) : nullptr;
    if (!mark || !mark->getReturnType()->isVoidTy())
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(mark->users())) {
      if (calleeOf(*user) != mark)
        continue;
      auto &call = llvm::cast<llvm::CallInst>(*user);
      if (name.contains("wait"))
        replaceCall(call, "llvm.amdgcn.s.waitcnt",
                    llvm::IRBuilder<>(&call).getInt32(forVectorMemory));
      else
        call.eraseFromParent();
    }
  }
}

void replaceNewerIntrinsics(llvm::Function &function, const Settings &settings) {
  // With 64 lanes, from gfx10 on, the permute reaches only its own half of the wave.
  if (settings.waveSize == 64 && settings.target.processor.hasWave32)
    return;
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const llvm::Function *callee = calleeOf(instruction);
    if (!callee || callee->getIntrinsicID() != llvm::Intrinsic::not_intrinsic ||
        callee->getName() != "llvm.amdgcn.wave.shuffle.i32" || callee->arg_size() != 2)
      continue;
    auto &call = llvm::cast<llvm::CallInst>(instruction);
    llvm::Value *byteOffset = llvm::IRBuilder<>(&call).CreateShl(call.getArgOperand(1), 2);
    replaceCall(call, "llvm.amdgcn.ds.bpermute", {byteOffset, call.getArgOperand(0)});
  }
}

void disguiseMistypedIntrinsics(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (function.getIntrinsicID() != llvm::Intrinsic::not_intrinsic && !hasKnownType(function))
      function.setName(disguiseIntrinsic(function.getName()));
}

StringRef findMistypedIntrinsic(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (llvm::Function *callee = calleeOf(instruction);
        callee && callee->getIntrinsicID() != llvm::Intrinsic::not_intrinsic &&
        !hasKnownType(*callee))
      return callee->getName();
  return "";
}

} // namespace bcresolve
