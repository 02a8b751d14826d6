#include "worker/codegen/inlining_limit.h"

#include "libraries/library_set.h"
#include "worker/codegen/flat_size.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

/// How many copies of each function inlining would put into `root`.
llvm::MapVector<llvm::Function *, uint64_t> countCopies(llvm::Function &root) {
  std::vector<llvm::Function *> calleesFirst;
  llvm::SmallPtrSet<llvm::Function *, 16> seen = {&root};
  std::vector<std::pair<llvm::Function *, llvm::inst_iterator>> path = {{&root, inst_begin(root)}};
  while (!path.empty()) {
    auto &[function, next] = path.back();
    if (next == inst_end(function)) {
      calleesFirst.push_back(function);
      path.pop_back();
    } else if (llvm::Function *callee = inlinedCallee(*next++);
               callee && seen.insert(callee).second) {
      path.emplace_back(callee, inst_begin(callee));
    }
  }
  llvm::MapVector<llvm::Function *, uint64_t> copies;
  copies[&root] = 1;
  for (llvm::Function *function : llvm::reverse(calleesFirst)) {
    const uint64_t own = std::min(copies[function], FlatSizes::endless);
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (llvm::Function *callee = inlinedCallee(instruction))
        copies[callee] += own;
  }
  return copies;
}

/// It may compile only where an argument is known to be constant, or the same for the whole wave.
bool needsItsCaller(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && (call->isInlineAsm() || call->hasFnAttr("dontcall-error") ||
                  call->getIntrinsicID() == llvm::Intrinsic::is_constant);
}

/// What a pointer leads to would have to leave the registers for the stack.
bool mayStayACall(llvm::Function &function) {
  if (!takesOnlyValues(function))
    return false;
  return homeLibrary(function.getName()) ||
         (!function.hasFnAttribute(llvm::Attribute::AlwaysInline) &&
          llvm::none_of(countCopies(function), [](const auto &each) {
            return llvm::any_of(llvm::instructions(each.first), needsItsCaller);
          }));
}

/// False once there is nothing more to do.
bool keepCostliestAsCall(llvm::Function &root) {
  constexpr uint64_t smallestWorthACall = 32, leastSaving = inliningBudget / 20;
  const auto copies = countCopies(root);
  FlatSizes sizes;
  uint64_t growth = 0, mostSaved = leastSaving;
  const llvm::Function *costliest = nullptr;
  for (const auto &[function, count] : copies) {
    const uint64_t extra = std::min(count, inliningBudget) - 1, size = sizes.of(*function);
    growth += extra * function->getInstructionCount();
    if (extra * size > mostSaved && size >= smallestWorthACall && size <= inliningBudget &&
        mayStayACall(*function)) {
      mostSaved = extra * size;
      costliest = function;
    }
  }
  if (growth <= inliningBudget || !costliest)
    return false;
  for (llvm::Function *caller : llvm::make_first_range(copies))
    for (llvm::Instruction &instruction : llvm::instructions(caller))
      if (inlinedCallee(instruction) == costliest) {
        llvm::cast<llvm::CallBase>(instruction).removeFnAttr(llvm::Attribute::AlwaysInline);
        llvm::cast<llvm::CallBase>(instruction).setIsNoInline();
      }
  return true;
}

} // namespace

void limitInlining(llvm::Module &module) {
  FlatSizes sizes;
  for (llvm::Function &function : module)
    for (bool isOver = sizes.of(function) > inliningBudget; isOver;)
      isOver = keepCostliestAsCall(function);
}

} // namespace bcresolve::worker
