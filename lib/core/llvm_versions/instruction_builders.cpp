#include "llvm_versions/instruction_builders.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Instructions.h>

#include <memory>

namespace bcresolve {

using namespace llvm;

#if LLVM_VERSION_MAJOR >= 23
bool isBranch(const Instruction &instruction) {
  return isa<CondBrInst, UncondBrInst>(instruction);
}

const Value *conditionOf(const Instruction &branch) {
  return isa<CondBrInst>(branch) ? cast<CondBrInst>(branch).getCondition() : nullptr;
}

Instruction *createBranch(Value *condition, BasicBlock *target, BasicBlock *otherwise,
                          BasicBlock *end) {
  if (condition)
    return CondBrInst::Create(condition, target, otherwise, end);
  return UncondBrInst::Create(target, end);
}
#else
bool isBranch(const Instruction &instruction) {
  return isa<BranchInst>(instruction);
}

const Value *conditionOf(const Instruction &branch) {
  return branch.getNumOperands() > 1 ? cast<BranchInst>(branch).getCondition() : nullptr;
}

Instruction *createBranch(Value *condition, BasicBlock *target, BasicBlock *otherwise,
                          BasicBlock *end) {
  return condition ? BranchInst::Create(target, otherwise, condition, end)
                   : BranchInst::Create(target, end);
}
#endif

bool isMemoryAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst, AllocaInst, AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(
      instruction);
}

Instruction *rebuildMemoryAccess(const Instruction &source, ArrayRef<Value *> operands,
                                 function_ref<Type *(Type *)> mapType,
                                 function_ref<SyncScope::ID(SyncScope::ID)> mapScope,
                                 BasicBlock *end) {
  if (const auto *load = dyn_cast<LoadInst>(&source))
    return new LoadInst(mapType(load->getType()), operands[0], "", load->isVolatile(),
                        load->getAlign(), load->getOrdering(), mapScope(load->getSyncScopeID()),
                        end);
  if (const auto *store = dyn_cast<StoreInst>(&source))
    return new StoreInst(operands[0], operands[1], store->isVolatile(), store->getAlign(),
                         store->getOrdering(), mapScope(store->getSyncScopeID()), end);
  if (const auto *slot = dyn_cast<AllocaInst>(&source)) {
    auto *copy = new AllocaInst(mapType(slot->getAllocatedType()), slot->getAddressSpace(),
                                operands[0], slot->getAlign(), "", end);
    copy->setUsedWithInAlloca(slot->isUsedWithInAlloca());
    copy->setSwiftError(slot->isSwiftError());
    return copy;
  }
  if (const auto *update = dyn_cast<AtomicRMWInst>(&source)) {
    auto *copy =
        new AtomicRMWInst(update->getOperation(), operands[0], operands[1], update->getAlign(),
                          update->getOrdering(), mapScope(update->getSyncScopeID()),
#if LLVM_VERSION_MAJOR >= 23
                          update->isElementwise(),
#endif
                          end);
    copy->setVolatile(update->isVolatile());
    return copy;
  }
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&source)) {
    auto *copy = new AtomicCmpXchgInst(
        operands[0], operands[1], operands[2], exchange->getAlign(), exchange->getSuccessOrdering(),
        exchange->getFailureOrdering(), mapScope(exchange->getSyncScopeID()), end);
    copy->setVolatile(exchange->isVolatile());
    copy->setWeak(exchange->isWeak());
    return copy;
  }
  const auto &fence = cast<FenceInst>(source);
  return new FenceInst(end->getContext(), fence.getOrdering(), mapScope(fence.getSyncScopeID()),
                       end);
}

bool rebuildsUnchanged(Instruction &access) {
  if (LLVM_VERSION_MAJOR < 23)
    return true;
  const std::unique_ptr<BasicBlock> scratch(BasicBlock::Create(access.getContext()));
  const SmallVector<Value *, 4> operands(access.operand_values());
  const auto same = [](auto value) { return value; };
  const Instruction *copy = rebuildMemoryAccess(access, operands, same, same, scratch.get());
  return copy->getParent() == scratch.get() && copy->isSameOperationAs(&access);
}

void copyFlags(const Instruction &source, Instruction &copy) {
  // Later releases keep some flags elsewhere.
  if (LLVM_VERSION_MAJOR >= 23 || source.getRawSubclassOptionalData() != 0)
    copy.copyIRFlags(&source);
}

} // namespace bcresolve
