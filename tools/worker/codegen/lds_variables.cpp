#include "worker/codegen/lds_variables.h"

#include "link/exports.h"
#include "link/foreign_symbols.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

namespace bcresolve::worker {

std::map<std::string, std::vector<Note>> listLdsVariables(const llvm::Module &module) {
  constexpr uint64_t leastOfAnyChip = 32 << 10, mostListed = 10;
  std::vector<std::pair<uint64_t, const llvm::GlobalVariable *>> variables;
  uint64_t total = 0;
  for (const llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == sharedAddressSpace && variable.getValueType()->isSized())
      total += variables
                   .emplace_back(module.getDataLayout().getTypeAllocSize(variable.getValueType()),
                                 &variable)
                   .first;
  std::map<std::string, std::vector<Note>> lists;
  if (total <= leastOfAnyChip)
    return lists;
  llvm::sort(variables, [](const auto &a, const auto &b) {
    return std::pair(b.first, a.second->getName()) < std::pair(a.first, b.second->getName());
  });
  for (const auto &[size, variable] : variables) {
    llvm::SmallSetVector<const llvm::User *, 16> users(llvm::from_range, variable->users());
    for (size_t index = 0; index < users.size(); ++index) {
      const auto *function = llvm::dyn_cast<llvm::Function>(users[index]);
      if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(users[index]))
        users.insert(instruction->getFunction());
      else if (!function || !isKernel(*function))
        users.insert_range(users[index]->users());
      else if (auto &list = lists[function->getName().str()]; list.size() < mostListed)
        list.push_back({"LDS", compose("{0} bytes: {1}", size, readableName(variable->getName()))});
    }
  }
  return lists;
}

} // namespace bcresolve::worker
