#include "worker/codegen/quick_pipeline.h"

#include "link/exports.h"
#include "worker/codegen/flat_size.h"
#include "worker/optimise.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace bcresolve::worker {
namespace {

constexpr const char *lightPasses =
    "always-inline,globaldce,"
    "function(sroa,infer-address-spaces,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),"
    "globaldce,amdgpu-attributor";

bool hasLoop(const llvm::Function &function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> backEdges;
  if (!function.isDeclaration())
    llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

/// The always-inliner does not ask whether the two have the same modes and features.
void markCallsToInline(llvm::Function &caller, const llvm::TargetMachine &machine) {
  const llvm::TargetTransformInfo target = machine.getTargetTransformInfo(caller);
  for (llvm::Instruction &instruction : llvm::instructions(caller)) {
    const llvm::Function *callee = inlinedCallee(instruction);
    if (!callee || callee->isInterposable())
      continue;
    auto &call = llvm::cast<llvm::CallBase>(instruction);
    if (llvm::AttributeFuncs::areInlineCompatible(caller, *callee) &&
        target.areInlineCompatible(&caller, callee))
      call.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

} // namespace

bool isSmall(const llvm::Module &module) {
  constexpr uint64_t mostInstructions = 400;
  FlatSizes sizes(FlatSizes::Libraries::AsCalls);
  return llvm::all_of(module, [&](const llvm::Function &function) {
    return !isKernel(function) || sizes.of(function) <= mostInstructions;
  });
}

void optimiseQuickly(llvm::Module &module, llvm::TargetMachine &machine, unsigned level) {
  FlatSizes sizes;
  if (llvm::any_of(module, [&](const llvm::Function &function) {
        return hasLoop(function) || sizes.of(function) > inliningBudget;
      }))
    return optimise(module, machine, level);
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasOptNone())
      markCallsToInline(function, machine);
  runPasses(module, machine, lightPasses);
}

} // namespace bcresolve::worker
