#include "worker/codegen/flat_size.h"

#include "libraries/library_set.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace bcresolve::worker {

llvm::Function *definedCallee(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

llvm::Function *inlinedCallee(const llvm::Instruction &instruction) {
  llvm::Function *callee = definedCallee(instruction);
  return callee && !llvm::cast<llvm::CallBase>(instruction).isNoInline() ? callee : nullptr;
}

bool takesOnlyValues(const llvm::Function &function) {
  return !function.isVarArg() && llvm::none_of(function.args(), [](const llvm::Argument &each) {
    return each.getType()->isPointerTy();
  });
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the calls, and `depth` bounds that.
uint64_t FlatSizes::of(const llvm::Function &function, unsigned depth) {
  constexpr unsigned deepest = 64;
  if (const auto [entry, isNew] = known_.try_emplace(&function, endless); !isNew || depth > deepest)
    return entry->second;
  uint64_t size = 0;
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    const llvm::Function *callee = inlinedCallee(instruction);
    const bool stays =
        !callee || (libraries_ == Libraries::AsCalls && homeLibrary(callee->getName()));
    size += stays ? 1 : of(*callee, depth + 1);
  }
  return known_[&function] = std::min(size, endless);
}

} // namespace bcresolve::worker
