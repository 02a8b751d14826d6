#include "llvm_versions/context_parts.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DerivedTypes.h>

namespace bcresolve {

using llvm::Attribute;

bool isRebuildable(const llvm::Type &type) {
#if LLVM_VERSION_MAJOR >= 16
  if (type.isTargetExtTy())
    return true;
#endif
  return type.isIntegerTy() || type.isFloatingPointTy() || type.isPointerTy() || type.isVoidTy() ||
         type.isVectorTy() || type.isArrayTy() || type.isStructTy() || type.isFunctionTy() ||
         type.isLabelTy() || type.isMetadataTy() || type.isTokenTy();
}

llvm::Type *rebuildTargetType([[maybe_unused]] const llvm::Type &type,
                              [[maybe_unused]] llvm::ArrayRef<llvm::Type *> parts,
                              [[maybe_unused]] llvm::LLVMContext &context) {
#if LLVM_VERSION_MAJOR >= 16
  if (const auto *special = llvm::dyn_cast<llvm::TargetExtType>(&type))
    return llvm::TargetExtType::get(context, special->getName(), parts, special->int_params());
#endif
  return nullptr;
}

bool isPlainZero(const llvm::Constant &constant) {
#if LLVM_VERSION_MAJOR >= 16
  if (llvm::isa<llvm::ConstantTargetNone>(constant))
    return true;
#endif
  return llvm::isa<llvm::ConstantAggregateZero, llvm::ConstantPointerNull, llvm::ConstantTokenNone>(
      constant);
}

bool isRebuildable(Attribute attribute) {
#if LLVM_VERSION_MAJOR >= 19
  if (attribute.isConstantRangeAttribute() || attribute.isConstantRangeListAttribute())
    return true;
#endif
  return attribute.isEnumAttribute() || attribute.isIntAttribute() || attribute.isStringAttribute();
}

Attribute rebuildAttribute(Attribute attribute, llvm::LLVMContext &context) {
  if (attribute.isStringAttribute())
    return Attribute::get(context, attribute.getKindAsString(), attribute.getValueAsString());
  const Attribute::AttrKind kind = attribute.getKindAsEnum();
#if LLVM_VERSION_MAJOR >= 19
  if (attribute.isConstantRangeAttribute())
    return Attribute::get(context, kind, attribute.getValueAsConstantRange());
  if (attribute.isConstantRangeListAttribute())
    return Attribute::get(context, kind, attribute.getValueAsConstantRangeList());
#endif
  return attribute.isIntAttribute() ? Attribute::get(context, kind, attribute.getValueAsInt())
                                    : Attribute::get(context, kind);
}

} // namespace bcresolve
