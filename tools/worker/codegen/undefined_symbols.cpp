#include "worker/codegen/undefined_symbols.h"

#include "link/exports.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace bcresolve::worker {
namespace {

using llvm::GlobalValue;

std::vector<const GlobalValue *> undefinedIn(const llvm::Module &module,
                                             const llvm::StringSet<> &others) {
  // The launch provides shared memory, and the back end lowers OpenCL's printf.
  std::vector<const GlobalValue *> found;
  for (const GlobalValue &global : module.global_values())
    if (const StringRef name = global.getName();
        global.isDeclaration() && !global.hasExternalWeakLinkage() && !isOnlyListedAsUsed(global) &&
        global.getAddressSpace() != sharedAddressSpace && !name.starts_with("llvm.") &&
        name != "printf" && !others.contains(name) && !isLinkerSymbol(name))
      found.push_back(&global);
  return found;
}

const llvm::Function *smallestKernelReaching(const GlobalValue &global) {
  const llvm::Function *smallest = nullptr;
  unsigned leastSize = ~0U;
  llvm::SmallSetVector<const llvm::Value *, 16> users;
  users.insert(&global);
  for (size_t next = 0; next < users.size(); ++next) {
    if (const auto *function = llvm::dyn_cast<llvm::Function>(users[next]);
        function && isKernel(*function) && function->getInstructionCount() < leastSize) {
      smallest = function;
      leastSize = function->getInstructionCount();
    }
    for (const llvm::User *user : users[next]->users()) {
      const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
      users.insert(instruction ? instruction->getFunction() : user);
    }
  }
  return smallest;
}

Names namesOf(llvm::ArrayRef<const GlobalValue *> globals) {
  Names names;
  for (const GlobalValue *global : globals)
    names.push_back(global->getName().str());
  return names;
}

} // namespace

Names findUndefinedEarly(const llvm::Module &module, const llvm::StringSet<> &others,
                         llvm::function_ref<void(llvm::Module &)> optimise) {
  // Each costs a walk over the module, and an error names only so many.
  constexpr size_t mostTried = 12;
  const std::vector<const GlobalValue *> undefined = undefinedIn(module, others);
  llvm::SmallPtrSet<const GlobalValue *, 8> kernels;
  for (const GlobalValue *global : llvm::ArrayRef(undefined).take_front(mostTried))
    if (const llvm::Function *kernel = smallestKernelReaching(*global))
      kernels.insert(kernel);
  const auto isLeftOut = [&](const GlobalValue &global) {
    return llvm::isa<llvm::Function>(global) && isKernel(global) && !kernels.contains(&global);
  };
  if (kernels.empty() || llvm::none_of(module, isLeftOut))
    return {};
  llvm::ValueToValueMapTy copies;
  const auto trial =
      llvm::CloneModule(module, copies, [&](const GlobalValue *each) { return !isLeftOut(*each); });
  optimise(*trial);
  std::vector<const GlobalValue *> remaining = undefinedIn(*trial, others);
  llvm::erase_if(remaining, [&](const GlobalValue *each) {
    return !llvm::is_contained(undefined, module.getNamedValue(each->getName()));
  });
  return namesOf(remaining);
}

Names findUndefined(const llvm::Module &module, const llvm::StringSet<> &others) {
  return namesOf(undefinedIn(module, others));
}

Names findUnknownIntrinsics(const llvm::Module &module) {
  std::vector<const GlobalValue *> unknown;
  for (const llvm::Function &function : module)
    if (function.isIntrinsic() && function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic &&
        !function.use_empty())
      unknown.push_back(&function);
  return namesOf(unknown);
}

} // namespace bcresolve::worker
