#include "link/data_layout.h"

#include "link/exports.h"
#include "llvm_versions/llvm_compat.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace bcresolve {
namespace {

/// A vendor's LLVM lies between two releases, and before 22 only its back end knows its layout.
bool isTargetLayout(StringRef layout) {
  return layout == amdgpuDataLayout() ||
         (LLVM_VERSION_MAJOR < 22 && layout == amdgpuDataLayoutOf(LLVM_VERSION_MAJOR + 1));
}

std::string spell(const llvm::Type &type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return stream.str();
}

/// Each `check` notes the first thing that would move.
class LayoutComparison {
public:
  explicit LayoutComparison(const llvm::DataLayout &stated)
      : stated_(stated), target_(amdgpuDataLayout()) {}

  const std::string &change() const { return change_; }

  void check(const llvm::GlobalVariable &variable) {
    if (startsWith(variable.getName(), "llvm."))
      return;
    checkType(variable.getValueType());
    if (variable.hasInitializer())
      checkOperands(variable);
  }

  void check(const llvm::Function &function) {
    uint64_t before = 0, after = 0;
    for (const llvm::Argument &argument : function.args()) {
      llvm::Type *pointee = argument.getPointeeInMemoryValueType();
      llvm::Type *type = pointee ? pointee : argument.getType();
      if (pointee || isKernel(function))
        checkType(type);
      if (!isKernel(function) || !type->isSized())
        continue;
      const llvm::MaybeAlign given = pointee ? argument.getParamAlign() : llvm::MaybeAlign();
      before = llvm::alignTo(before, stated_.getValueOrABITypeAlignment(given, type));
      after = llvm::alignTo(after, target_.getValueOrABITypeAlignment(given, type));
      compare(before, after,
              [&] { return compose("the offset of argument {0}", argument.getArgNo()); });
      before += sizeIn(stated_, type);
      after += sizeIn(target_, type);
    }
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
        checkType(slot->getAllocatedType());
      else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
        checkAccess(store->getValueOperand()->getType());
      else if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst>(instruction))
        checkAccess(instruction.getType());
      checkOperands(instruction);
    }
  }

private:
  static uint64_t sizeIn(const llvm::DataLayout &layout, llvm::Type *type) {
    return layout.getTypeAllocSize(type).getKnownMinValue();
  }

  void compare(uint64_t before, uint64_t after, llvm::function_ref<std::string()> what) {
    if (before != after && change_.empty())
      change_ = compose("{0} is {1} in the module's layout, and {2} in the target's", what(),
                        before, after);
  }

  void checkType(llvm::Type *type) {
    if (!type->isSized() || !seenTypes_.insert(type).second)
      return;
    if (auto *record = llvm::dyn_cast<llvm::StructType>(type))
      for (unsigned field = 0; field < record->getNumElements(); ++field)
        compare(stated_.getStructLayout(record)->getElementOffset(field),
                target_.getStructLayout(record)->getElementOffset(field),
                [&] { return compose("the offset of field {0} of {1}", field, spell(*type)); });
    if (type->isAggregateType())
      for (llvm::Type *part : type->subtypes())
        checkType(part);
    compare(sizeIn(stated_, type), sizeIn(target_, type),
            [&] { return "the size of " + spell(*type); });
    if (stated_.isBigEndian() && sizeIn(target_, type) > 1 && change_.empty())
      change_ = "the module's layout is big-endian, and the target's is not";
  }

  /// A load or a store touches no padding.
  void checkAccess(llvm::Type *type) {
    if (type->isAggregateType() || type->isPtrOrPtrVectorTy() || stated_.isBigEndian())
      checkType(type);
  }

  void checkOperands(const llvm::User &first) {
    llvm::SmallVector<const llvm::User *, 8> pending = {&first};
    while (!pending.empty()) {
      const llvm::User *user = pending.pop_back_val();
      if (const auto *address = llvm::dyn_cast<llvm::GEPOperator>(user))
        checkType(address->getSourceElementType());
      for (const llvm::Value *operand : user->operand_values())
        if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand) &&
            seenConstants_.insert(operand).second)
          pending.push_back(llvm::cast<llvm::User>(operand));
    }
  }

  const llvm::DataLayout &stated_;
  const llvm::DataLayout target_;
  llvm::SmallPtrSet<const llvm::Type *, 32> seenTypes_;
  llvm::SmallPtrSet<const llvm::Value *, 32> seenConstants_;
  std::string change_;
};

} // namespace

Error checkDataLayout(const llvm::Module &module, StringRef stated) {
  if (stated.empty() || isTargetLayout(stated))
    return Error::success();
  const auto layout = llvm::expectedToOptional(llvm::DataLayout::parse(stated));
  if (!layout)
    return Error::success();
  LayoutComparison comparison(*layout);
  for (const llvm::GlobalObject &global : module.global_objects()) {
    if (const auto *function = llvm::dyn_cast<llvm::Function>(&global))
      comparison.check(*function);
    else if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global))
      comparison.check(*variable);
    if (!comparison.change().empty())
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("{0} has a data layout that would put its data elsewhere than the GPU's "
                          "code generator does",
                          module.getModuleIdentifier()),
                  "give the module the target's layout, or write the padding out in its types",
                  {{"used by", quote(global.getName())},
                   {"change", comparison.change()},
                   {"target's", amdgpuDataLayout()}});
  }
  return Error::success();
}

void adoptTargetLayout(llvm::Module &module) {
  if (!isTargetLayout(module.getDataLayoutStr()))
    module.setDataLayout(amdgpuDataLayout());
}

} // namespace bcresolve
