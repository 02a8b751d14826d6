// The instructions whose classes or constructors differ between LLVM's releases.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>

namespace llvm {
class BasicBlock;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace bcresolve {

bool isBranch(const llvm::Instruction &instruction);
/// Null if the branch has none.
const llvm::Value *conditionOf(const llvm::Instruction &branch);
/// `condition` and `otherwise` are both null, or neither is.
llvm::Instruction *createBranch(llvm::Value *condition, llvm::BasicBlock *target,
                                llvm::BasicBlock *otherwise, llvm::BasicBlock *end);

/// A load, a store, an alloca, an atomic operation or a fence.
bool isMemoryAccess(const llvm::Instruction &instruction);

/// Appends to `end` one like `source`, which may be in another context.
llvm::Instruction *
rebuildMemoryAccess(const llvm::Instruction &source, llvm::ArrayRef<llvm::Value *> operands,
                    llvm::function_ref<llvm::Type *(llvm::Type *)> mapType,
                    llvm::function_ref<llvm::SyncScope::ID(llvm::SyncScope::ID)> mapScope,
                    llvm::BasicBlock *end);

/// Whether LLVM itself takes the rebuilt access for the same operation. A release may give these
/// instructions a new property, as 23 did.
bool rebuildsUnchanged(llvm::Instruction &access);

/// Such as nuw and the fast-math flags.
void copyFlags(const llvm::Instruction &source, llvm::Instruction &copy);

} // namespace bcresolve
