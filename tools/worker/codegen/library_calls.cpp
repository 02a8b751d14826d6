#include "worker/codegen/library_calls.h"

#include "link/exports.h"
#include "worker/codegen/flat_size.h"
#include "worker/optimise.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

namespace bcresolve::worker {
namespace {

bool hasLibraryName(const llvm::GlobalValue &global) {
  const StringRef name = global.getName();
  return startsWith(name, "__ocml") || startsWith(name, "__ockl") || startsWith(name, "__llvm");
}

/// Code that is compiled apart keeps to the default budget of registers, and no smaller one.
bool limitsRegisters(const llvm::Function &function) {
  if (!function.hasName() || hasLibraryName(function))
    return false;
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

std::vector<llvm::CallInst *> libraryCalls(llvm::Module &module) {
  std::vector<llvm::CallInst *> found;
  for (llvm::Function &caller : module) {
    // A function that stays one would need a stack to save its return address.
    if (!caller.hasName() || hasLibraryName(caller) ||
        (!isKernel(caller) && caller.hasFnAttribute(llvm::Attribute::NoInline)))
      continue;
    for (llvm::Instruction &instruction : llvm::instructions(caller)) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && !callee->isDeclaration() && startsWith(callee->getName(), "__ocml_") &&
          takesOnlyValues(*callee) && !call->isMustTailCall() &&
          call->getCallingConv() == llvm::CallingConv::C)
        found.push_back(call);
    }
  }
  return found;
}

} // namespace

bool overridesLibraries(const llvm::Module &module) {
  return llvm::any_of(module.global_values(), [](const llvm::GlobalValue &global) {
    return !global.isDeclaration() && hasLibraryName(global);
  });
}

std::vector<std::string> libraryCallees(llvm::Module &module) {
  if (llvm::any_of(module, limitsRegisters) || llvm::any_of(module, callsThroughPointer))
    return {};
  std::set<std::string> names;
  for (const llvm::CallInst *call : libraryCalls(module))
    names.insert(call->getCalledFunction()->getName().str());
  return {names.begin(), names.end()};
}

void makeExternal(llvm::Module &module, ArrayRef<std::string> names) {
  const std::vector<llvm::CallInst *> all = libraryCalls(module);
  llvm::DenseMap<const llvm::Function *, llvm::Function *> declarations;
  for (const std::string &name : names) {
    llvm::Function *body = module.getFunction(name);
    // Other library functions may still call it.
    body->setName(name + ".inlined");
    llvm::Function *declaration = llvm::Function::Create(
        body->getFunctionType(), llvm::GlobalValue::ExternalLinkage, name, module);
    declaration->setAttributes(body->getAttributes());
    declaration->removeFnAttr(llvm::Attribute::AlwaysInline);
    declaration->setVisibility(llvm::GlobalValue::HiddenVisibility);
    declarations[body] = declaration;
  }
  for (llvm::CallInst *call : all)
    if (llvm::Function *declaration = declarations.lookup(call->getCalledFunction())) {
      call->setCalledFunction(declaration);
      // The declaration is given an empty body, which must not take the call's place.
      call->removeFnAttr(llvm::Attribute::AlwaysInline);
      call->setIsNoInline();
    }
  eraseUnreachable(module);
}

} // namespace bcresolve::worker
