#include "driver/library_calls.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

namespace bcresolve {
namespace {

/// The libraries would use it in place of their own, so their functions are not the usual ones.
bool overridesLibraries(const llvm::GlobalValue &global) {
  const StringRef name = global.getName();
  return !global.isDeclaration() &&
         (startsWith(name, "__ocml") || startsWith(name, "__ockl") || startsWith(name, "__llvm"));
}

/// Code that is compiled apart keeps to the default budget of registers, and no smaller one.
bool limitsRegisters(const llvm::Function &function) {
  const StringRef waves = function.getFnAttribute("amdgpu-waves-per-eu").getValueAsString();
  return parseUnsigned(waves.split(',').first.trim()).value_or(0) > 1 ||
         function.hasFnAttribute("amdgpu-num-vgpr") || function.hasFnAttribute("amdgpu-num-sgpr");
}

/// LLVM then gives the kernel the most that any function of the module needs, and no more.
bool callsThroughPointer(const llvm::Function &function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call && call->isIndirectCall();
  });
}

/// A pointer argument would need the caller to have a stack.
bool takesOnlyValues(const llvm::FunctionType &type) {
  return !type.isVarArg() &&
         llvm::none_of(type.params(), [](const llvm::Type *each) { return each->isPointerTy(); });
}

void eraseUnusedFunctions(llvm::Module &module) {
  for (bool erased = true; erased;) {
    erased = false;
    for (llvm::Function &function : llvm::make_early_inc_range(module))
      if (function.hasLocalLinkage() && function.use_empty() &&
          function.getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL) {
        function.eraseFromParent();
        erased = true;
      }
  }
}

} // namespace

LibraryCalls::LibraryCalls(llvm::Module &module) : module_(module) {
  if (llvm::any_of(module.global_values(), overridesLibraries) ||
      llvm::any_of(module, limitsRegisters) || llvm::any_of(module, callsThroughPointer))
    return;
  // A function that stays one would need a stack to save its return address.
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        (function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ||
         !function.hasFnAttribute(llvm::Attribute::NoInline)))
      callers_.emplace_back(&function);
}

std::vector<llvm::CallInst *> LibraryCalls::calls() const {
  std::vector<llvm::CallInst *> found;
  for (const llvm::WeakVH &caller : callers_) {
    if (!caller)
      continue;
    for (llvm::Instruction &instruction : llvm::instructions(llvm::cast<llvm::Function>(caller))) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && !callee->isDeclaration() && startsWith(callee->getName(), "__ocml_") &&
          takesOnlyValues(*callee->getFunctionType()) && !call->isMustTailCall() &&
          call->getCallingConv() == llvm::CallingConv::C)
        found.push_back(call);
    }
  }
  return found;
}

std::vector<std::string> LibraryCalls::callees() const {
  std::set<std::string> names;
  for (const llvm::CallInst *call : calls())
    names.insert(call->getCalledFunction()->getName().str());
  return {names.begin(), names.end()};
}

void LibraryCalls::makeExternal(ArrayRef<std::string> names) {
  const std::vector<llvm::CallInst *> all = calls();
  llvm::DenseMap<const llvm::Function *, llvm::Function *> declarations;
  for (const std::string &name : names) {
    llvm::Function *body = module_.getFunction(name);
    // Other library functions may still call it.
    body->setName(name + ".inlined");
    llvm::Function *declaration = llvm::Function::Create(
        body->getFunctionType(), llvm::GlobalValue::ExternalLinkage, name, module_);
    declaration->setAttributes(body->getAttributes());
    declaration->removeFnAttr(llvm::Attribute::AlwaysInline);
    declaration->setVisibility(llvm::GlobalValue::HiddenVisibility);
    declarations[body] = declaration;
  }
  for (llvm::CallInst *call : all)
    if (llvm::Function *declaration = declarations.lookup(call->getCalledFunction())) {
      call->setCalledFunction(declaration);
      // The worker gives the declaration an empty body, which must not take the call's place.
      call->removeFnAttr(llvm::Attribute::AlwaysInline);
      call->setIsNoInline();
    }
  eraseUnusedFunctions(module_);
}

} // namespace bcresolve
