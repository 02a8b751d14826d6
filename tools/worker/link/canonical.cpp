#include "worker/link/canonical.h"

#include "link/exports.h"
#include "protocol/placeholders.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

/// LLVM's passes and ours know some functions by a reserved name or, for OpenCL, a mangled one.
bool mayRename(const llvm::GlobalValue &global) {
  const StringRef name = global.getName();
  if (global.isDeclarationForLinker() || name.empty() || name.starts_with("__") ||
      name.starts_with("llvm."))
    return false;
  if (llvm::isa<llvm::Function>(global))
    return isKernel(global) || (global.hasLocalLinkage() && !name.starts_with("_Z"));
  return global.hasLocalLinkage();
}

/// Alias analysis asks only whether two of these names are the same. TVM makes them of addresses in
/// its heap, and XLA of the numbers of its buffers.
class AliasNames {
public:
  void renumber(llvm::Instruction &instruction) {
    using Context = llvm::LLVMContext;
    for (const unsigned kind :
         {Context::MD_tbaa, Context::MD_tbaa_struct, Context::MD_alias_scope, Context::MD_noalias})
      if (llvm::MDNode *node = instruction.getMetadata(kind))
        instruction.setMetadata(kind, llvm::cast<llvm::MDNode>(renumbered(node)));
    for (llvm::Use &operand : instruction.operands())
      if (const auto *list = llvm::dyn_cast<llvm::MetadataAsValue>(operand);
          list && llvm::isa<llvm::NoAliasScopeDeclInst>(instruction))
        operand.set(
            llvm::MetadataAsValue::get(list->getContext(), renumbered(list->getMetadata())));
  }

private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as a type's members nest.
  llvm::Metadata *renumbered(llvm::Metadata *old, llvm::LLVMContext *context = nullptr) {
    if (llvm::Metadata *known = known_.lookup(old))
      return known;
    if (const auto *name = llvm::dyn_cast_or_null<llvm::MDString>(old);
        name && name->getString() != "vtable pointer")
      return known_[old] = llvm::MDString::get(*context, std::to_string(names_++));
    auto *node = llvm::dyn_cast_or_null<llvm::MDTuple>(old);
    if (!node)
      return old;
    // A node may hold itself.
    llvm::TempMDTuple copy = llvm::MDTuple::getTemporary(
        node->getContext(), std::vector<llvm::Metadata *>(node->getNumOperands()));
    known_[old] = copy.get();
    for (const auto &[index, operand] : llvm::enumerate(node->operands()))
      copy->replaceOperandWith(index, renumbered(operand, &node->getContext()));
    return known_[old] = node->isDistinct() ? llvm::MDNode::replaceWithDistinct(std::move(copy))
                                            : llvm::MDNode::replaceWithPermanent(std::move(copy));
  }

  llvm::DenseMap<const llvm::Metadata *, llvm::Metadata *> known_;
  size_t names_ = 0;
};

} // namespace

std::vector<std::string> makeCanonical(llvm::Module &part) {
  part.setSourceFileName("");
  std::vector<std::string> names;
  for (llvm::GlobalValue &global : part.global_values()) {
    // Each is defined once, and lld would drop the second group of one name.
    if (auto *object = llvm::dyn_cast<llvm::GlobalObject>(&global))
      object->setComdat(nullptr);
    if (!mayRename(global))
      continue;
    names.push_back(llvm::GlobalValue::dropLLVMManglingEscape(global.getName()).str());
    global.setName(placeholder(names.size() - 1));
  }
  AliasNames aliasNames;
  for (llvm::Function &function : part) {
    // A kernel's metadata has the names of its arguments.
    if (!isKernel(function))
      for (llvm::Argument &argument : function.args())
        argument.setName("");
    for (llvm::BasicBlock &block : function) {
      block.setName("");
      for (llvm::Instruction &instruction : block) {
        instruction.setName("");
        aliasNames.renumber(instruction);
      }
    }
  }
  return names;
}

} // namespace bcresolve::worker
