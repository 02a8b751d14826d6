// The ways in which a cure changes a function of ocml.
#pragma once

#include "support/text.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace bcresolve {

/// Changes one function. What is written goes at its start, except inside the callbacks.
class Repair : public llvm::IRBuilder<> {
public:
  using Type = llvm::Type;
  using Value = llvm::Value;

  Repair(llvm::Function &function, StringRef stem)
      : IRBuilder(&*function.getEntryBlock().getFirstInsertionPt()), function_(function),
        stem_(stem) {
    for (llvm::Argument &argument : function.args()) {
      // A stand-in, so that the old code can be given another value than the new code sees.
      standIns_.push_back(llvm::cast<llvm::Instruction>(CreateFreeze(&argument)));
      argument.replaceUsesWithIf(standIns_.back(),
                                 [&](llvm::Use &use) { return use.getUser() != standIns_.back(); });
    }
  }

  ~Repair() {
    for (llvm::Instruction *standIn : standIns_) {
      standIn->replaceAllUsesWith(standIn->getOperand(0));
      standIn->eraseFromParent();
    }
    llvm::EliminateUnreachableBlocks(function_);
  }

  Value *argument(unsigned index = 0) const { return function_.getArg(index); }
  unsigned argumentCount() const { return function_.arg_size(); }
  Type *real() const { return argument()->getType()->getScalarType(); }
  StringRef stem() const { return stem_; }

  void passInstead(unsigned index, Value *value) { standIns_[index]->replaceAllUsesWith(value); }

  void changeResult(llvm::function_ref<Value *(Value *)> change) {
    const InsertPointGuard guard(*this);
    for (llvm::BasicBlock &block : function_)
      if (auto *exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) {
        SetInsertPoint(exit);
        exit->setOperand(0, change(exit->getReturnValue()));
      }
  }

  /// The one that it stores through its last argument, which may be write-only.
  void changeSecondResult(Type *type, llvm::function_ref<Value *(Value *)> change) {
    Value *pointer = argument(argumentCount() - 1);
    constexpr unsigned privateAddressSpace = 5;
    const llvm::Align alignment(type->getScalarSizeInBits() / 8);
    Value *slot = Insert(new llvm::AllocaInst(type, privateAddressSpace, nullptr, llvm::Align(8)));
    passInstead(argumentCount() - 1, CreateAddrSpaceCast(slot, pointer->getType()));
    for (llvm::BasicBlock &block : function_)
      for (llvm::Instruction &instruction : block)
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
          call->setTailCall(false);
    changeResult([&](Value *result) {
      CreateAlignedStore(change(CreateAlignedLoad(type, slot, alignment)), pointer, alignment);
      return result;
    });
  }

  /// With no condition, always. This must be the last change.
  void returnInstead(Value *condition, llvm::function_ref<Value *()> compute) {
    llvm::BasicBlock *entry = GetInsertBlock(), *old = entry->splitBasicBlock(GetInsertPoint());
    // A slot outside the first block would be a dynamic one.
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(*old))
      if (llvm::isa<llvm::AllocaInst>(instruction)) {
        instruction.removeFromParent();
        IRBuilder(&entry->front()).Insert(&instruction);
      }
    entry->getTerminator()->eraseFromParent();
    SetInsertPoint(entry);
    if (condition) {
      llvm::BasicBlock *instead = llvm::BasicBlock::Create(getContext(), "", &function_);
      CreateCondBr(condition, instead, old);
      SetInsertPoint(instead);
    }
    CreateRet(compute());
  }

  /// The function of ocml for the arguments' type.
  Value *ocml(StringRef stem, ArrayRef<Value *> arguments) {
    Type *type = arguments.front()->getType();
    const llvm::SmallVector<Type *, 4> parameters(arguments.size(), type);
    return CreateCall(function_.getParent()->getOrInsertFunction(
                          compose("__ocml_{0}_f{1}", stem, type->getScalarSizeInBits()),
                          llvm::FunctionType::get(type, parameters, false)),
                      arguments);
  }

  Value *number(double value) { return llvm::ConstantFP::get(argument()->getType(), value); }
  Value *scalar(double value) { return llvm::ConstantFP::get(real(), value); }
  Value *size(Value *x) { return CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x); }
  Value *withSign(Value *x, Value *sign) {
    return CreateBinaryIntrinsic(llvm::Intrinsic::copysign, x, sign);
  }

  /// By its bits, since a comparison may flush denormals.
  Value *isZero(Value *x) {
    Type *type = x->getType();
    Value *bits =
        CreateBitCast(size(x), type->getWithNewType(getIntNTy(type->getScalarSizeInBits())));
    return CreateIsNull(bits);
  }

  Value *part(unsigned index, unsigned ofArgument = 0) {
    return CreateExtractElement(argument(ofArgument), index);
  }
  Value *complex(Value *realPart, Value *imaginaryPart) {
    return CreateInsertElement(CreateInsertElement(number(0), realPart, uint64_t{0}), imaginaryPart,
                               1);
  }

  /// Whether `one` is 1 or -1, and `tiny` is not 0 and too small to change anything near 1.
  Value *isBesideBranchPoint(Value *one, Value *tiny) {
    Value *isTiny = CreateFCmpOLT(size(tiny), scalar(real()->isFloatTy() ? 0x1p-50 : 0x1p-110));
    Value *isOne = CreateFCmpOEQ(size(one), scalar(1));
    return CreateAnd(CreateAnd(isOne, isTiny), CreateFCmpONE(tiny, scalar(0)));
  }

private:
  llvm::Function &function_;
  StringRef stem_;
  llvm::SmallVector<llvm::Instruction *, 4> standIns_;
};

} // namespace bcresolve
