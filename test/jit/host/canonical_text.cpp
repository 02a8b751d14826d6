#include "canonical_text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace {

void addOperands(User &user, SetVector<GlobalValue *> &reached) {
  for (Value *operand : user.operand_values()) {
    if (auto *global = dyn_cast_or_null<GlobalValue>(operand))
      reached.insert(global);
    else if (auto *constant = dyn_cast_or_null<Constant>(operand))
      addOperands(*constant, reached);
  }
}

SetVector<GlobalValue *> reachedFrom(GlobalValue &root) {
  SetVector<GlobalValue *> reached;
  reached.insert(&root);
  for (size_t next = 0; next < reached.size(); ++next) {
    addOperands(*reached[next], reached);
    if (auto *function = dyn_cast<Function>(reached[next]))
      for (Instruction &instruction : instructions(*function))
        addOperands(instruction, reached);
  }
  return reached;
}

void keepOnly(Module &module, const SetVector<GlobalValue *> &kept) {
  std::vector<GlobalValue *> others;
  for (GlobalValue &global : module.global_values())
    if (!kept.contains(&global))
      others.push_back(&global);
  for (GlobalValue *global : others) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
  while (!module.named_metadata_empty())
    module.eraseNamedMetadata(&*module.named_metadata_begin());
}

void moveToEnd(GlobalValue &global, Module &module) {
  global.removeFromParent();
  if (auto *function = dyn_cast<Function>(&global))
    return module.getFunctionList().push_back(function);
#if LLVM_VERSION_MAJOR >= 17
  module.insertGlobalVariable(cast<GlobalVariable>(&global));
#else
  module.getGlobalList().push_back(cast<GlobalVariable>(&global));
#endif
}

void dropLocalNames(Function &function) {
  for (Argument &argument : function.args())
    argument.setName("");
  for (BasicBlock &block : function) {
    block.setName("");
    for (Instruction &instruction : block)
      instruction.setName("");
  }
}

} // namespace

std::vector<std::string> canonicalText(GlobalValue &root) {
  Module &module = *root.getParent();
  for (GlobalAlias &alias : module.aliases())
    alias.replaceAllUsesWith(alias.getAliasee());
  const SetVector<GlobalValue *> reached = reachedFrom(root);
  keepOnly(module, reached);
  for (GlobalValue *global : reached) {
    moveToEnd(*global, module);
    // llvm::Linker drops this if any declaration on the way lacks it, as one for an alias does.
    global->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    // An undefined symbol keeps its name, so that those are compared too.
    if (!global->isDeclaration())
      global->setName("");
    if (auto *function = dyn_cast<Function>(global))
      dropLocalNames(*function);
  }
  for (StructType *type : module.getIdentifiedStructTypes())
    type->setName("");

  std::string text;
  raw_string_ostream stream(text);
  module.print(stream, nullptr);
  std::vector<std::string> lines;
  for (StringRef rest = text; !rest.empty(); rest = rest.split('\n').second)
    // The list of a block's predecessors follows the order in which its uses were made.
    lines.push_back(rest.split('\n').first.split("; preds").first.rtrim().str());
  return lines;
}
