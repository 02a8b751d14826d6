#include "link/function_copier.h"

#include "link/context_mapper.h"
#include "llvm_versions/instruction_builders.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace bcresolve {
namespace {

using namespace llvm;

class FunctionCopier {
public:
  explicit FunctionCopier(ContextMapper &mapper) : mapper_(mapper), context_(mapper.context()) {}

  void copy(const Function &source, ArrayRef<const BasicBlock *> blockOrder,
            Function &destination) {
    values_.reserve(source.getInstructionCount() + blockOrder.size() + source.arg_size());
    for (const Argument &argument : source.args())
      values_[&argument] = destination.getArg(argument.getArgNo());
    for (const BasicBlock &block : source)
      values_[&block] = BasicBlock::Create(context_, "", &destination);
    for (const BasicBlock *block : blockOrder) {
      BasicBlock *end = map(block);
      for (const Instruction &instruction : *block)
        copyInstruction(instruction, end);
    }
    // Only a phi can use a value that comes later in that order.
    for (const auto &[original, copy] : phis_)
      for (unsigned index = 0; index < original->getNumIncomingValues(); ++index)
        copy->addIncoming(map(original->getIncomingValue(index)),
                          map(original->getIncomingBlock(index)));
  }

private:
  Value *map(const Value *value) {
    if (const auto *constant = dyn_cast<Constant>(value))
      return mapper_.map(constant);
    if (isa<Instruction, Argument, BasicBlock>(value))
      return values_.lookup(value);
    return mapper_.mapSpecialOperand(value);
  }

  BasicBlock *map(const BasicBlock *block) { return cast<BasicBlock>(values_.lookup(block)); }

  template <typename Range> SmallVector<Value *, 8> mapAll(const Range &operands) {
    SmallVector<Value *, 8> mapped;
    for (const Use &operand : operands)
      mapped.push_back(map(operand.get()));
    return mapped;
  }

  void copyInstruction(const Instruction &source, BasicBlock *end) {
    Instruction *copy = create(source, end);
    copyFlags(source, *copy);
    if (source.hasMetadataOtherThanDebugLoc()) {
      SmallVector<std::pair<unsigned, MDNode *>, 4> attachments;
      source.getAllMetadataOtherThanDebugLoc(attachments);
      for (const auto &[kind, node] : attachments)
        copy->setMetadata(mapper_.mapMetadataKind(source.getContext(), kind),
                          cast<MDNode>(mapper_.map(node)));
    }
    if (!source.use_empty())
      values_[&source] = copy;
  }

  Instruction *create(const Instruction &source, BasicBlock *end) {
    const auto operand = [&](unsigned index) { return map(source.getOperand(index)); };
    if (const auto *binary = dyn_cast<BinaryOperator>(&source))
      return BinaryOperator::Create(binary->getOpcode(), operand(0), operand(1), "", end);
    if (const auto *conversion = dyn_cast<CastInst>(&source))
      return CastInst::Create(conversion->getOpcode(), operand(0), mapper_.map(source.getType()),
                              "", end);
    if (source.isTerminator())
      return createTerminator(source, end);
    switch (source.getOpcode()) {
    case Instruction::Call:
      return createCall(cast<CallInst>(source), end);
    case Instruction::ICmp:
    case Instruction::FCmp:
      return CmpInst::Create(cast<CmpInst>(source).getOpcode(),
                             cast<CmpInst>(source).getPredicate(), operand(0), operand(1), "", end);
    case Instruction::Select:
      return SelectInst::Create(operand(0), operand(1), operand(2), "", end);
    case Instruction::FNeg:
      return UnaryOperator::Create(Instruction::FNeg, operand(0), "", end);
    case Instruction::Freeze:
      return new FreezeInst(operand(0), "", end);
    case Instruction::PHI:
      phis_.emplace_back(cast<PHINode>(&source), PHINode::Create(mapper_.map(source.getType()),
                                                                 source.getNumOperands(), "", end));
      return phis_.back().second;
    case Instruction::ExtractElement:
      return ExtractElementInst::Create(operand(0), operand(1), "", end);
    case Instruction::InsertElement:
      return InsertElementInst::Create(operand(0), operand(1), operand(2), "", end);
    case Instruction::ShuffleVector:
      return new ShuffleVectorInst(operand(0), operand(1),
                                   cast<ShuffleVectorInst>(source).getShuffleMask(), "", end);
    case Instruction::ExtractValue:
      return ExtractValueInst::Create(operand(0), cast<ExtractValueInst>(source).getIndices(), "",
                                      end);
    case Instruction::InsertValue:
      return InsertValueInst::Create(operand(0), operand(1),
                                     cast<InsertValueInst>(source).getIndices(), "", end);
    default:
      return createMemoryAccess(source, mapAll(source.operands()), end);
    }
  }

  Instruction *createCall(const CallInst &source, BasicBlock *end) {
    SmallVector<OperandBundleDef, 1> bundles;
    for (unsigned index = 0; index < source.getNumOperandBundles(); ++index) {
      const OperandBundleUse bundle = source.getOperandBundleAt(index);
      bundles.emplace_back(bundle.getTagName().str(), ArrayRef<Value *>(mapAll(bundle.Inputs)));
    }
    CallInst *call =
        CallInst::Create(cast<FunctionType>(mapper_.map(source.getFunctionType())),
                         map(source.getCalledOperand()), mapAll(source.args()), bundles, "", end);
    call->setCallingConv(source.getCallingConv());
    call->setTailCallKind(source.getTailCallKind());
    call->setAttributes(mapper_.map(source.getAttributes()));
    return call;
  }

  Instruction *createTerminator(const Instruction &source, BasicBlock *end) {
    if (isBranch(source)) {
      const Value *condition = conditionOf(source);
      return createBranch(condition ? map(condition) : nullptr, map(source.getSuccessor(0)),
                          condition ? map(source.getSuccessor(1)) : nullptr, end);
    }
    if (const auto *exit = dyn_cast<ReturnInst>(&source))
      return ReturnInst::Create(
          context_, exit->getReturnValue() ? map(exit->getReturnValue()) : nullptr, end);
    if (const auto *choice = dyn_cast<SwitchInst>(&source)) {
      SwitchInst *copy = SwitchInst::Create(
          map(choice->getCondition()), map(choice->getDefaultDest()), choice->getNumCases(), end);
      for (const auto &each : choice->cases())
        copy->addCase(cast<ConstantInt>(mapper_.map(each.getCaseValue())),
                      map(each.getCaseSuccessor()));
      return copy;
    }
    return new UnreachableInst(context_, end);
  }

  Instruction *createMemoryAccess(const Instruction &source, ArrayRef<Value *> operands,
                                  BasicBlock *end) {
    if (const auto *address = dyn_cast<GetElementPtrInst>(&source))
      return GetElementPtrInst::Create(mapper_.map(address->getSourceElementType()), operands[0],
                                       operands.drop_front(), "", end);
    return rebuildMemoryAccess(
        source, operands, [&](Type *type) { return mapper_.map(type); },
        [&](SyncScope::ID scope) { return mapper_.mapScope(source.getContext(), scope); }, end);
  }

  ContextMapper &mapper_;
  LLVMContext &context_;
  DenseMap<const Value *, Value *> values_;
  SmallVector<std::pair<const PHINode *, PHINode *>, 16> phis_;
};

} // namespace

void copyFunctionBody(const Function &source, ArrayRef<const BasicBlock *> blockOrder,
                      Function &destination, ContextMapper &mapper) {
  FunctionCopier(mapper).copy(source, blockOrder, destination);
}

} // namespace bcresolve
