// The kinds of type, constant and attribute that this code knows how to make in another context.
// Each release of LLVM has a different set, and a later one will have more than is listed here.
#pragma once

#include <llvm/IR/Attributes.h>

namespace llvm {
class Constant;
} // namespace llvm

namespace bcresolve {

/// Says nothing of the types that it contains.
bool isRebuildable(const llvm::Type &type);

/// Null unless `type` is one that a target defines, such as target("amdgcn.named.barrier", 0).
llvm::Type *rebuildTargetType(const llvm::Type &type, llvm::ArrayRef<llvm::Type *> parts,
                              llvm::LLVMContext &context);

/// Whether `constant` is what Constant::getNullValue gives for a type that is not a number.
bool isPlainZero(const llvm::Constant &constant);

/// For any attribute but one that holds a type.
bool isRebuildable(llvm::Attribute attribute);
llvm::Attribute rebuildAttribute(llvm::Attribute attribute, llvm::LLVMContext &context);

} // namespace bcresolve
