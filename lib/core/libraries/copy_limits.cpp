#include "libraries/copy_limits.h"

#include "llvm_versions/context_parts.h"
#include "llvm_versions/instruction_builders.h"
#include "support/text.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace bcresolve {
namespace {

using namespace llvm;

/// Not exception handling, indirect branches and va_arg, which no GPU library has.
bool isKnownKind(const Instruction &instruction) {
  return isa<BinaryOperator, CastInst, CallInst, CmpInst, SelectInst, UnaryOperator, FreezeInst,
             PHINode, ExtractElementInst, InsertElementInst, ShuffleVectorInst, ExtractValueInst,
             InsertValueInst, ReturnInst, SwitchInst, UnreachableInst, GetElementPtrInst>(
             instruction) ||
         isBranch(instruction) || isMemoryAccess(instruction);
}

class Survey {
public:
  std::string of(GlobalValue &definition) {
    checkLibrary(*definition.getParent());
    check(definition.getValueType());
    if (auto *function = dyn_cast<Function>(&definition)) {
      check(*function);
    } else if (const auto *variable = dyn_cast<GlobalVariable>(&definition)) {
      check(variable->getAttributes());
      check(variable->getInitializer(), /*mayReferToGlobals=*/true);
    } else if (const auto *alias = dyn_cast<GlobalAlias>(&definition)) {
      check(alias->getAliasee(), /*mayReferToGlobals=*/true);
    } else {
      refuse("is an indirect function");
    }
    if (const auto *object = dyn_cast<GlobalObject>(&definition); object && object->hasMetadata()) {
      object->getAllMetadata(attachments_);
      checkAttachments();
    }
    while (!distinctNodes_.empty())
      for (const MDOperand &operand : distinctNodes_.pop_back_val()->operands())
        check(operand.get());
    return problem_;
  }

private:
  void refuse(const std::string &what) {
    if (problem_.empty())
      problem_ = what + ", which cannot be copied";
  }

  /// A plain linker would take these along with any symbol, and the symbol may depend on them.
  void checkLibrary(const Module &library) {
    if (!library.getModuleInlineAsm().empty())
      refuse("belongs to a library with module-level assembly");
    for (const char *name : {"llvm.global_ctors", "llvm.global_dtors"})
      if (const GlobalVariable *list = library.getNamedGlobal(name);
          list && list->hasInitializer() && !list->getInitializer()->isNullValue())
        refuse(compose("belongs to a library with constructors or destructors ({0})", name));
  }

  void check(Function &function) {
    if (function.hasPrefixData() || function.hasPrologueData())
      refuse("has prefix or prologue data");
    if (function.hasPersonalityFn() || function.hasGC())
      refuse("has a personality function or a garbage collector");
    check(function.getAttributes());
    for (Instruction &instruction : instructions(function))
      check(instruction);
  }

  void check(Instruction &instruction) {
    if (!isKnownKind(instruction))
      refuse(compose("holds the instruction '{0}'", instruction.getOpcodeName()));
    else if (isMemoryAccess(instruction) && !rebuildsUnchanged(instruction))
      refuse(compose("holds a new form of the instruction '{0}'", instruction.getOpcodeName()));
    check(instruction.getType());
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      check(call->getAttributes());
    else if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      check(address->getSourceElementType());
    else if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
      check(slot->getAllocatedType());
    for (const Value *operand : instruction.operand_values()) {
      if (const auto *constant = dyn_cast<Constant>(operand))
        check(constant, /*mayReferToGlobals=*/true);
      else if (const auto *wrapper = dyn_cast<MetadataAsValue>(operand))
        check(wrapper->getMetadata());
      else if (!isa<Instruction, Argument, BasicBlock, InlineAsm>(operand))
        refuse("holds a new kind of operand");
    }
    if (instruction.hasMetadataOtherThanDebugLoc()) {
      instruction.getAllMetadataOtherThanDebugLoc(attachments_);
      checkAttachments();
    }
  }

  void check(Type *type) {
    if (type->isFloatingPointTy() || type->isIntegerTy() || type->isPointerTy() ||
        !seen_.insert(type).second)
      return;
    if (!isRebuildable(*type))
      refuse(compose("holds the type '{0}'", *type));
    for (Type *part : type->subtypes())
      check(part);
  }

  void check(const Constant *constant, bool mayReferToGlobals) {
    if (isa<GlobalValue>(constant)) {
      // Metadata alone does not get a global linked.
      if (!mayReferToGlobals)
        refuse(compose("has metadata that refers to '{0}'", constant->getName()));
      return;
    }
    check(constant->getType());
    if (isa<ConstantInt, ConstantFP, UndefValue, ConstantDataSequential>(constant) ||
        isPlainZero(*constant))
      return;
    if (!isa<ConstantExpr, ConstantAggregate>(constant))
      return refuse(compose("holds the constant '{0}'", *constant));
    if (const auto *address = dyn_cast<GEPOperator>(constant))
      check(address->getSourceElementType());
    for (const Value *operand : constant->operand_values())
      check(cast<Constant>(operand), mayReferToGlobals);
  }

  void check(AttributeList attributes) {
    if (seen_.insert(attributes.getRawPointer()).second)
      for (const AttributeSet set : attributes)
        check(set);
  }

  void check(AttributeSet attributes) {
    for (const Attribute &attribute : attributes) {
      if (attribute.isTypeAttribute())
        check(attribute.getValueAsType());
      else if (!isRebuildable(attribute))
        refuse(compose("has the attribute '{0}'", attribute.getAsString()));
    }
  }

  void checkAttachments() {
    for (const auto &[kind, node] : attachments_)
      if (kind != LLVMContext::MD_dbg)
        check(node);
    attachments_.clear();
  }

  void check(const Metadata *metadata) {
    if (!metadata || isa<MDString>(metadata))
      return;
    if (const auto *wrapper = dyn_cast<ConstantAsMetadata>(metadata))
      return check(wrapper->getValue(), /*mayReferToGlobals=*/false);
    const auto *node = dyn_cast<MDTuple>(metadata);
    if (!node)
      return refuse("has metadata that is neither a list, a string nor a constant");
    if (enclosingNodes_.contains(node))
      return refuse("has a cycle of metadata with no distinct node in it");
    if (!seen_.insert(node).second)
      return;
    if (node->isDistinct())
      return distinctNodes_.push_back(node);
    enclosingNodes_.insert(node);
    for (const MDOperand &operand : node->operands())
      check(operand.get());
    enclosingNodes_.erase(node);
  }

  std::string problem_;
  SmallPtrSet<const void *, 32> seen_;
  SmallPtrSet<const MDNode *, 8> enclosingNodes_;
  /// Checked last, because a cycle may pass through them.
  SmallVector<const MDNode *, 8> distinctNodes_;
  SmallVector<std::pair<unsigned, MDNode *>, 4> attachments_;
};

} // namespace

std::string whyNotCopyable(GlobalValue &definition) {
  return Survey().of(definition);
}

} // namespace bcresolve
