// Rebuilds the types, constants, attributes and metadata of one LLVMContext in another.
// LLVM's own ValueMapper works only within a context, and the way across that LLVM offers, writing
// bitcode and reading it back, would cost several times the rest of a link.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/LLVMContext.h>

namespace llvm {
class Constant;
class GlobalValue;
class MDNode;
class Metadata;
class StructType;
class Value;
} // namespace llvm

namespace bcresolve {

/// Only reads the source context, and takes only what libraries/copy_limits.h has let through.
/// Lives for one link.
class ContextMapper {
public:
  using GlobalMapper = llvm::function_ref<llvm::Constant *(const llvm::GlobalValue &)>;

  ContextMapper(llvm::LLVMContext &destination, GlobalMapper mapGlobal)
      : context_(destination), mapGlobal_(mapGlobal) {}

  llvm::LLVMContext &context() const { return context_; }

  /// Whether the two have the same structure, whatever their contexts and names.
  static bool sameShape(const llvm::Type *source, const llvm::Type *destination);
  /// Makes the named structs in `source` map to those of the same shape in `destination`.
  void equate(llvm::Type *source, llvm::Type *destination);

  llvm::Type *map(llvm::Type *type);
  llvm::Constant *map(const llvm::Constant *constant);
  llvm::AttributeList map(llvm::AttributeList attributes);
  llvm::Metadata *map(const llvm::Metadata *metadata);
  llvm::AttributeSet map(llvm::AttributeSet attributes);
  /// Inline assembly, or metadata passed as an argument.
  llvm::Value *mapSpecialOperand(const llvm::Value *value);
  llvm::SyncScope::ID mapScope(llvm::LLVMContext &source, llvm::SyncScope::ID scope);
  unsigned mapMetadataKind(llvm::LLVMContext &source, unsigned kind);

private:
  llvm::Type *buildType(llvm::Type *type);
  llvm::StructType *identifiedStruct(const llvm::StructType &source,
                                     llvm::ArrayRef<llvm::Type *> elements);
  llvm::Constant *buildConstant(const llvm::Constant *constant);
  llvm::Attribute buildAttribute(llvm::Attribute attribute);
  llvm::MDNode *buildNode(const llvm::MDNode *node);

  llvm::LLVMContext &context_;
  GlobalMapper mapGlobal_;
  llvm::SmallDenseMap<llvm::Type *, llvm::Type *, 64> types_;
  llvm::SmallVector<llvm::StructType *, 8> structs_;
  llvm::SmallDenseMap<const llvm::Constant *, llvm::Constant *, 256> constants_;
  llvm::SmallDenseMap<llvm::AttributeList, llvm::AttributeList, 32> attributeLists_;
  llvm::SmallDenseMap<llvm::AttributeSet, llvm::AttributeSet, 32> attributeSets_;
  llvm::SmallDenseMap<void *, llvm::Attribute, 64> attributes_;
  llvm::SmallDenseMap<const llvm::Metadata *, llvm::Metadata *, 32> metadata_;
  llvm::SmallDenseMap<unsigned, unsigned, 8> metadataKinds_;
};

} // namespace bcresolve
