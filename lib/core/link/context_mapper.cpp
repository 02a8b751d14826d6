#include "link/context_mapper.h"

#include "llvm_versions/context_parts.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Metadata.h>
#include <llvm/IR/Operator.h>

namespace bcresolve {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using llvm::Type;

namespace {

/// Building may add to the same cache, so no reference into it is kept meanwhile.
template <typename Cache, typename Key, typename Build>
auto cached(Cache &cache, Key key, Build build) {
  if (const auto found = cache.find(key); found != cache.end())
    return found->second;
  const auto built = build();
  cache[key] = built;
  return built;
}

/// What tells two types of one kind apart, besides the types that they contain.
uint64_t parameterOf(const Type *type) {
  if (type->isIntegerTy())
    return type->getIntegerBitWidth();
  if (type->isPointerTy())
    return type->getPointerAddressSpace();
  if (type->isArrayTy())
    return type->getArrayNumElements();
  if (const auto *vector = dyn_cast<llvm::VectorType>(type))
    return vector->getElementCount().getKnownMinValue();
  if (const auto *structure = dyn_cast<llvm::StructType>(type))
    return structure->isPacked();
  return type->isFunctionTy() && type->isFunctionVarArg();
}

} // namespace

bool ContextMapper::sameShape(const Type *source, const Type *destination) {
  return source->getTypeID() == destination->getTypeID() &&
         parameterOf(source) == parameterOf(destination) &&
         std::equal(source->subtype_begin(), source->subtype_end(), destination->subtype_begin(),
                    destination->subtype_end(), sameShape);
}

void ContextMapper::equate(Type *source, Type *destination) {
  if (!sameShape(source, destination))
    return;
  if (source->isStructTy())
    types_.try_emplace(source, destination);
  for (unsigned index = 0; index < source->getNumContainedTypes(); ++index)
    equate(source->getContainedType(index), destination->getContainedType(index));
}

Type *ContextMapper::map(Type *type) {
  return cached(types_, type, [&] { return buildType(type); });
}

Type *ContextMapper::buildType(Type *type) {
  llvm::SmallVector<Type *, 8> parts;
  for (Type *part : type->subtypes())
    parts.push_back(map(part));
  const uint64_t parameter = parameterOf(type);
  if (type->isIntegerTy())
    return llvm::IntegerType::get(context_, parameter);
  if (type->isPointerTy())
    return llvm::PointerType::get(context_, parameter);
  if (type->isArrayTy())
    return llvm::ArrayType::get(parts[0], parameter);
  if (auto *vector = dyn_cast<llvm::VectorType>(type))
    return llvm::VectorType::get(parts[0], vector->getElementCount());
  if (type->isFunctionTy())
    return llvm::FunctionType::get(parts[0], llvm::ArrayRef<Type *>(parts).drop_front(), parameter);
  if (Type *special = rebuildTargetType(*type, parts, context_))
    return special;
  auto *structure = dyn_cast<llvm::StructType>(type);
  if (!structure)
    return Type::getPrimitiveType(context_, type->getTypeID());
  if (structure->isLiteral())
    return llvm::StructType::get(context_, parts, parameter);
  return identifiedStruct(*structure, parts);
}

llvm::StructType *ContextMapper::identifiedStruct(const llvm::StructType &source,
                                                  llvm::ArrayRef<Type *> elements) {
  // Each library has its own copy of a struct that they share, and a call between them needs one.
  for (llvm::StructType *known : structs_)
    if (known->elements() == elements && known->isPacked() == source.isPacked() &&
        known->isOpaque() == source.isOpaque())
      return known;
  llvm::StructType *result =
      source.hasName() ? llvm::StructType::getTypeByName(context_, source.getName()) : nullptr;
  if (!result || result->elements() != elements || !sameShape(&source, result)) {
    result = llvm::StructType::create(context_, source.getName());
    if (!source.isOpaque())
      result->setBody(elements, source.isPacked());
  }
  structs_.push_back(result);
  return result;
}

llvm::Constant *ContextMapper::map(const llvm::Constant *constant) {
  return cached(constants_, constant, [&] { return buildConstant(constant); });
}

llvm::Constant *ContextMapper::buildConstant(const llvm::Constant *constant) {
  Type *type = map(constant->getType());
  if (const auto *integer = dyn_cast<llvm::ConstantInt>(constant))
    return llvm::ConstantInt::get(type, integer->getValue());
  if (const auto *real = dyn_cast<llvm::ConstantFP>(constant))
    return llvm::ConstantFP::get(type, real->getValueAPF());
  if (const auto *global = dyn_cast<llvm::GlobalValue>(constant))
    return llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(mapGlobal_(*global), type);
  if (isa<llvm::PoisonValue>(constant))
    return llvm::PoisonValue::get(type);
  if (isa<llvm::UndefValue>(constant))
    return llvm::UndefValue::get(type);
  if (const auto *data = dyn_cast<llvm::ConstantDataSequential>(constant)) {
    Type *element = map(data->getElementType());
    const llvm::StringRef bytes = data->getRawDataValues();
    return type->isArrayTy()
               ? llvm::ConstantDataArray::getRaw(bytes, data->getNumElements(), element)
               : llvm::ConstantDataVector::getRaw(bytes, data->getNumElements(), element);
  }
  if (isPlainZero(*constant))
    return llvm::Constant::getNullValue(type);

  llvm::SmallVector<llvm::Constant *, 8> operands;
  for (const llvm::Value *operand : constant->operand_values())
    operands.push_back(map(cast<llvm::Constant>(operand)));
  if (const auto *expression = dyn_cast<llvm::ConstantExpr>(constant)) {
    const auto *address = dyn_cast<llvm::GEPOperator>(expression);
    return expression->getWithOperands(operands, type, /*OnlyIfReduced=*/false,
                                       address ? map(address->getSourceElementType()) : nullptr);
  }
  if (auto *array = dyn_cast<llvm::ArrayType>(type))
    return llvm::ConstantArray::get(array, operands);
  if (auto *structure = dyn_cast<llvm::StructType>(type))
    return llvm::ConstantStruct::get(structure, operands);
  return llvm::ConstantVector::get(operands);
}

llvm::Attribute ContextMapper::buildAttribute(llvm::Attribute attribute) {
  if (attribute.isTypeAttribute())
    return llvm::Attribute::get(context_, attribute.getKindAsEnum(),
                                map(attribute.getValueAsType()));
  return rebuildAttribute(attribute, context_);
}

llvm::AttributeSet ContextMapper::map(llvm::AttributeSet attributes) {
  if (!attributes.hasAttributes())
    return {};
  return cached(attributeSets_, attributes, [&] {
    llvm::SmallVector<llvm::Attribute, 24> mapped;
    for (const llvm::Attribute &attribute : attributes)
      mapped.push_back(cached(attributes_, attribute.getRawPointer(),
                              [&] { return buildAttribute(attribute); }));
    return llvm::AttributeSet::get(context_, mapped);
  });
}

llvm::AttributeList ContextMapper::map(llvm::AttributeList attributes) {
  if (attributes.isEmpty())
    return {};
  return cached(attributeLists_, attributes, [&] {
    // The sets are the function's, the result's, and then one for each parameter.
    llvm::SmallVector<llvm::AttributeSet, 8> parameters;
    for (unsigned index = 0; index + 2 < attributes.getNumAttrSets(); ++index)
      parameters.push_back(map(attributes.getParamAttrs(index)));
    return llvm::AttributeList::get(context_, map(attributes.getFnAttrs()),
                                    map(attributes.getRetAttrs()), parameters);
  });
}

llvm::Metadata *ContextMapper::map(const llvm::Metadata *metadata) {
  if (!metadata)
    return nullptr;
  return cached(metadata_, metadata, [&]() -> llvm::Metadata * {
    if (const auto *text = dyn_cast<llvm::MDString>(metadata))
      return llvm::MDString::get(context_, text->getString());
    if (const auto *wrapper = dyn_cast<llvm::ConstantAsMetadata>(metadata))
      return llvm::ConstantAsMetadata::get(map(wrapper->getValue()));
    return buildNode(cast<llvm::MDTuple>(metadata));
  });
}

llvm::MDNode *ContextMapper::buildNode(const llvm::MDNode *node) {
  llvm::SmallVector<llvm::Metadata *, 8> operands(node->getNumOperands());
  if (!node->isDistinct()) {
    for (unsigned index = 0; index < operands.size(); ++index)
      operands[index] = map(node->getOperand(index).get());
    return llvm::MDTuple::get(context_, operands);
  }
  // Loop and alias-scope nodes refer to themselves, so the copy must exist before its operands.
  llvm::MDNode *copy = llvm::MDTuple::getDistinct(context_, operands);
  metadata_[node] = copy;
  for (unsigned index = 0; index < operands.size(); ++index)
    copy->replaceOperandWith(index, map(node->getOperand(index).get()));
  return copy;
}

llvm::Value *ContextMapper::mapSpecialOperand(const llvm::Value *value) {
  if (const auto *code = dyn_cast<llvm::InlineAsm>(value))
    return llvm::InlineAsm::get(cast<llvm::FunctionType>(map(code->getFunctionType())),
                                code->getAsmString(), code->getConstraintString(),
                                code->hasSideEffects(), code->isAlignStack(), code->getDialect(),
                                code->canThrow());
  return llvm::MetadataAsValue::get(context_,
                                    map(cast<llvm::MetadataAsValue>(value)->getMetadata()));
}

llvm::SyncScope::ID ContextMapper::mapScope(llvm::LLVMContext &source, llvm::SyncScope::ID scope) {
  if (scope == llvm::SyncScope::System || scope == llvm::SyncScope::SingleThread)
    return scope;
  llvm::SmallVector<llvm::StringRef, 16> names;
  source.getSyncScopeNames(names);
  return context_.getOrInsertSyncScopeID(names[scope]);
}

unsigned ContextMapper::mapMetadataKind(llvm::LLVMContext &source, unsigned kind) {
  return cached(metadataKinds_, kind, [&] {
    llvm::SmallVector<llvm::StringRef, 64> names;
    source.getMDKindNames(names);
    return context_.getMDKindID(names[kind]);
  });
}

} // namespace bcresolve
