#include "worker/link/extract.h"

#include "link/exports.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace bcresolve::worker {
namespace {

using llvm::GlobalValue;

class Extractor final : public llvm::ValueMaterializer {
public:
  explicit Extractor(llvm::Module &into) : into_(into) {}

  void copy(ArrayRef<const GlobalValue *> roots, const llvm::Module &source) {
    for (const GlobalValue *root : roots)
      map(root);
    copyNamedMetadata(source);
    // The list grows meanwhile.
    for (size_t index = 0; index < pending_.size(); ++index) {
      const GlobalValue &original = *pending_[index];
      auto &copy = *llvm::cast<GlobalValue>(map(&original));
      define(original, copy);
      // Each kernel has an LDS of its own, and there the linkage can tell what is dynamic.
      if (index >= roots.size() && original.getAddressSpace() != sharedAddressSpace)
        copy.setLinkage(original.hasLocalLinkage() ? original.getLinkage()
                                                   : GlobalValue::InternalLinkage);
    }
  }

  /// Other lists, such as nvvm.annotations, name every kernel and mean nothing to the back end.
  void copyNamedMetadata(const llvm::Module &source) {
    for (const llvm::NamedMDNode &list : source.named_metadata())
      if (list.getName().starts_with("llvm.") || list.getName().starts_with("opencl."))
        for (const llvm::MDNode *node : list.operands())
          into_.getOrInsertNamedMetadata(list.getName())->addOperand(map(node));
  }

  llvm::Value *materialize(llvm::Value *value) override {
    const auto *global = llvm::dyn_cast<GlobalValue>(value);
    if (!global)
      return nullptr;
    if (!global->isDeclaration())
      pending_.push_back(global);
    if (const auto *function = llvm::dyn_cast<llvm::Function>(global)) {
      auto *copy = llvm::Function::Create(function->getFunctionType(), function->getLinkage(),
                                          function->getAddressSpace(), function->getName(), &into_);
      copy->copyAttributesFrom(function);
      return copy;
    }
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(global)) {
      auto *copy =
          new llvm::GlobalVariable(into_, variable->getValueType(), variable->isConstant(),
                                   variable->getLinkage(), nullptr, variable->getName(), nullptr,
                                   variable->getThreadLocalMode(), variable->getAddressSpace());
      copy->copyAttributesFrom(variable);
      if (variable->isDeclaration())
        copyMetadata(*variable, *copy);
      return copy;
    }
    auto *copy = llvm::GlobalAlias::create(global->getValueType(), global->getAddressSpace(),
                                           global->getLinkage(), global->getName(), &into_);
    copy->copyAttributesFrom(llvm::cast<llvm::GlobalAlias>(global));
    return copy;
  }

private:
  llvm::Constant *map(const llvm::Constant *value) {
    return llvm::MapValue(value, values_, llvm::RF_None, nullptr, this);
  }
  llvm::MDNode *map(const llvm::MDNode *node) {
    return llvm::MapMetadata(node, values_, llvm::RF_None, nullptr, this);
  }

  void copyMetadata(const llvm::GlobalVariable &original, llvm::GlobalVariable &copy) {
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>, 2> attachments;
    original.getAllMetadata(attachments);
    for (const auto &[kind, node] : attachments)
      if (!original.isDeclaration() || kind == llvm::LLVMContext::MD_absolute_symbol)
        copy.addMetadata(kind, original.isDeclaration() ? *node : *map(node));
  }

  void define(const GlobalValue &original, GlobalValue &copy) {
    if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(&original))
      return llvm::cast<llvm::GlobalAlias>(copy).setAliasee(map(alias->getAliasee()));
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&original)) {
      llvm::cast<llvm::GlobalVariable>(copy).setInitializer(map(variable->getInitializer()));
      return copyMetadata(*variable, llvm::cast<llvm::GlobalVariable>(copy));
    }
    const auto &function = llvm::cast<llvm::Function>(original);
    auto &clone = llvm::cast<llvm::Function>(copy);
    for (const auto &[from, to] : llvm::zip(function.args(), clone.args())) {
      to.setName(from.getName());
      values_[&from] = &to;
    }
    llvm::SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionInto(&clone, &function, values_, llvm::CloneFunctionChangeType::ClonedModule,
                            returns, "", nullptr, nullptr, this);
  }

  llvm::Module &into_;
  llvm::ValueToValueMapTy values_;
  std::vector<const GlobalValue *> pending_;
};

/// A debugger would take a variable that is described here, and lies in another part, for one that
/// has been optimised away.
void forgetAbsentVariables(llvm::Module &module) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression *> present;
  for (const llvm::GlobalVariable &variable : module.globals())
    variable.getDebugInfo(present);
  const llvm::SmallPtrSet<llvm::Metadata *, 8> isPresent(llvm::from_range, present);
  for (llvm::DICompileUnit *unit : module.debug_compile_units()) {
    std::vector<llvm::Metadata *> kept;
    for (llvm::DIGlobalVariableExpression *each : unit->getGlobalVariables())
      if (isPresent.contains(each) || each->getExpression()->isConstant())
        kept.push_back(each);
    unit->replaceGlobalVariables(llvm::MDTuple::get(module.getContext(), kept));
  }
}

} // namespace

std::unique_ptr<llvm::Module> extract(ArrayRef<const GlobalValue *> roots) {
  const llvm::Module &source = *roots.front()->getParent();
  auto module = std::make_unique<llvm::Module>("", source.getContext());
  module->setTargetTriple(source.getTargetTriple());
  module->setDataLayout(source.getDataLayout());
  Extractor extractor(*module);
  extractor.copy(roots, source);
  forgetAbsentVariables(*module);
  return module;
}

} // namespace bcresolve::worker
