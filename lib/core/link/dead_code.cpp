#include "link/dead_code.h"

#include "libraries/fold_controls.h"
#include "link/exports.h"
#include "llvm_versions/llvm_compat.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace bcresolve {
namespace {

bool isRoot(const llvm::GlobalValue &global, Scope scope) {
  if (global.isDeclaration())
    return false;
  if (isLookedUpByHost(global))
    return true;
  if (scope == Scope::WholeProgram)
    return !global.isDiscardableIfUnused() &&
           (!isHiddenHelper(global) || assemblyMentions(*global.getParent(), global.getName()));
  // A later link takes such a group whole, or not at all.
  const llvm::Comdat *group = global.getComdat();
  return !global.isDiscardableIfUnused() || (group && group->getUsers().size() > 1);
}

} // namespace

bool isLive(const llvm::GlobalValue &global, Scope scope) {
  llvm::SmallSetVector<const llvm::Value *, 16> users;
  users.insert(&global);
  for (size_t next = 0; next < users.size(); ++next) {
    const auto *holder = llvm::dyn_cast<llvm::GlobalValue>(users[next]);
    if (holder && isRoot(*holder, scope))
      return true;
    for (const llvm::Value *user : users[next]->users()) {
      const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (!instruction)
        users.insert(user);
      else if (instruction->getParent())
        users.insert(instruction->getFunction());
    }
  }
  return false;
}

void eraseDeadCode(llvm::Module &module, const Settings &settings, Scope scope) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    foldControls(function, settings);
    llvm::removeUnreachableBlocks(function);
  }
  std::vector<llvm::GlobalValue *> dead;
  for (llvm::GlobalValue &global : module.global_values())
    if (!isLive(global, scope))
      dead.push_back(&global);
  for (llvm::GlobalValue *global : dead) {
    global->replaceAllUsesWith(llvm::PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

} // namespace bcresolve
