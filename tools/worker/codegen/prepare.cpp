#include "worker/codegen/prepare.h"

#include "link/exports.h"
#include "worker/codegen/enqueued_blocks.h"
#include "worker/optimise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ModuleSymbolTable.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::worker {
namespace {

using llvm::Function;
using llvm::GlobalValue;

/// The runtime finds a kernel by its descriptor and its metadata, and an alias has neither.
void giveKernelAliasesBodies(llvm::Module &module) {
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
    if (!isKernel(alias) || !isLookedUpByHost(alias))
      continue;
    llvm::ValueToValueMapTy copies;
    Function *copy = llvm::CloneFunction(llvm::cast<Function>(alias.getAliaseeObject()), copies);
    copy->takeName(&alias);
    alias.replaceAllUsesWith(
        llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(copy, alias.getType()));
    alias.eraseFromParent();
  }
}

bool isFromClang(const llvm::Module &module) {
  return llvm::any_of(module, [](const Function &function) {
    return isKernel(function) && isWrittenByClang(function);
  });
}

bool isPlainVariable(const GlobalValue &global) {
  return llvm::isa_and_nonnull<llvm::GlobalVariable>(global.getAliaseeObject()) &&
         !global.isDeclaration() && !global.isDiscardableIfUnused() &&
         !global.hasAppendingLinkage() && global.getAddressSpace() != sharedAddressSpace &&
         !global.getName().starts_with("__oclc_");
}

/// The runtime looks in the dynamic symbol table, and nothing in the module need refer to these.
void exportWhatHostsLookUp(llvm::Module &module) {
  // clang marks the variables that a host may name. Another front end need not.
  const bool marksVariables = isFromClang(module);
  for (GlobalValue &global : module.global_values()) {
    if (!isLookedUpByHost(global) && (marksVariables || !isPlainVariable(global)))
      continue;
    if (global.isDiscardableIfUnused())
      global.setLinkage(GlobalValue::ExternalLinkage);
    if (isKernel(global) || global.hasHiddenVisibility())
      global.setVisibility(GlobalValue::ProtectedVisibility);
  }
}

/// So that a helper goes once it is inlined, or if nothing calls it.
void internaliseHelpers(llvm::Module &module) {
  llvm::SmallVector<GlobalValue *, 16> kept;
  llvm::collectUsedGlobalVariables(module, kept, /*CompilerUsed=*/false);
  llvm::collectUsedGlobalVariables(module, kept, /*CompilerUsed=*/true);
  llvm::ModuleSymbolTable::CollectAsmSymbols(module, [&](llvm::StringRef name, auto /*flags*/) {
    kept.push_back(module.getNamedValue(name));
  });
  for (GlobalValue &global : module.global_values()) {
    if (!isHiddenHelper(global) || llvm::is_contained(kept, &global))
      continue;
    global.setLinkage(GlobalValue::InternalLinkage);
    if (auto *function = llvm::dyn_cast<Function>(&global))
      function->setComdat(nullptr);
  }
}

/// Nothing can replace these any more. OpenMP's runtime has one that rules out its debugging code,
/// which needs a C library.
void settleWeakConstants(llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasWeakAnyLinkage() && variable.isConstant() && variable.hasHiddenVisibility())
      variable.setLinkage(GlobalValue::WeakODRLinkage);
}

/// The attributor takes a call of an alias for one of an unknown function.
void callAliaseesDirectly(llvm::Module &module) {
  for (llvm::GlobalAlias &alias : module.aliases()) {
    auto *function = llvm::dyn_cast<Function>(alias.getAliasee());
    if (!function || alias.isInterposable())
      continue;
    for (llvm::Use &use : llvm::make_early_inc_range(alias.uses()))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser()); call && call->isCallee(&use))
        use.set(function);
  }
}

/// lld makes a hidden one null. A visible one would be left to the loader, which refuses it.
void hideWeakReferences(llvm::Module &module) {
  for (GlobalValue &global : module.global_values())
    if (global.hasExternalWeakLinkage()) {
      global.setVisibility(GlobalValue::HiddenVisibility);
      // An address relative to the code would be the code object's own, not null.
      global.setDSOLocal(false);
    }
}

/// In libraries that another tool has linked, the branches for other chips are still there, and
/// hold what this one cannot run.
void foldLinkedControls(llvm::Module &module) {
  llvm::SmallSetVector<Function *, 8> readers;
  for (llvm::GlobalVariable &control : module.globals()) {
    if (!control.getName().starts_with("__oclc_") || !control.isConstant() ||
        !control.hasDefinitiveInitializer())
      continue;
    for (llvm::User *user : control.users()) {
      auto *load = llvm::dyn_cast<llvm::LoadInst>(user);
      if (!load || load->getType() != control.getValueType())
        continue;
      load->replaceAllUsesWith(control.getInitializer());
      readers.insert(load->getFunction());
    }
  }
  for (Function *function : readers)
    for (bool changed = true; changed;) {
      changed = llvm::removeUnreachableBlocks(*function);
      for (llvm::BasicBlock &block : *function)
        changed |= llvm::SimplifyInstructionsInBlock(&block);
    }
}

/// The back end declares every hidden argument that the attributor has not ruled out, and HIP
/// refuses to launch a kernel with a hostcall buffer on a machine without PCIe atomics. The
/// optimiser runs that pass only above -O0, and the pass skips what is marked optnone.
void ruleOutHiddenArguments(llvm::Module &module, llvm::TargetMachine &machine, unsigned level) {
  std::vector<Function *> unoptimised;
  for (Function &function : module)
    if (function.hasOptNone()) {
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
      unoptimised.push_back(&function);
    }
  // Until it is lowered, OpenCL's printf is an unknown function, which might use anything.
  if (level == 0 || !unoptimised.empty())
    runPasses(module, machine, "amdgpu-printf-runtime-binding,amdgpu-attributor");
  for (Function *function : unoptimised)
    function->addFnAttr(llvm::Attribute::OptimizeNone);
}

bool isCalledFrom(const Function &callee, llvm::function_ref<bool(const Function &)> isCaller) {
  return llvm::any_of(callee.users(), [&](const llvm::User *user) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    return call && isCaller(*call->getFunction());
  });
}

/// Only OpenCL's built-ins read this hidden argument, but any call through a pointer makes the back
/// end ask for it, and HIP 5.2 then crashes at the launch.
void dropCompletionAction(llvm::Module &module) {
  constexpr llvm::StringLiteral unused = "amdgpu-no-completion-action";
  const bool isOpenCl = llvm::any_of(module, [](const Function &function) {
    return function.getMetadata("kernel_arg_addr_space") ||
           function.getName().starts_with("__enqueue_kernel");
  });
  // Once inlined, the built-ins have no names to know them by.
  const Function *arguments = module.getFunction("llvm.amdgcn.implicitarg.ptr");
  if (isOpenCl && arguments && isCalledFrom(*arguments, [&](const Function &reader) {
        return !reader.hasFnAttribute(unused);
      }))
    return;
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr(unused);
}

/// clang exports a callable copy of each OpenCL kernel. One that uses shared memory can work only
/// below a kernel of this module; with none, the back end warns and makes it a trap.
void hideUnusableKernelCopies(llvm::Module &module) {
  llvm::SmallSetVector<llvm::User *, 16> users;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == sharedAddressSpace)
      users.insert(&variable);
  for (size_t next = 0; next < users.size(); ++next) {
    if (auto *instruction = llvm::dyn_cast<llvm::Instruction>(users[next]))
      users.insert(instruction->getFunction());
    else
      users.insert_range(users[next]->users());
  }
  for (Function &function : module)
    if (function.getName().starts_with("__clang_ocl_kern_imp_") && function.use_empty() &&
        users.contains(&function))
      function.setLinkage(GlobalValue::InternalLinkage);
}

} // namespace

void prepareForOptimiser(llvm::Module &module) {
  // As with coverage's __llvm_profile_runtime, which is there to draw a library into a host's link.
  llvm::removeFromUsedLists(module, [](const llvm::Constant *kept) {
    const auto *global = llvm::dyn_cast<GlobalValue>(kept);
    return global && global->isDeclaration();
  });
  upgradeEnqueuedBlocks(module);
  giveKernelAliasesBodies(module);
  settleWeakConstants(module);
  exportWhatHostsLookUp(module);
  internaliseHelpers(module);
  callAliaseesDirectly(module);
  hideWeakReferences(module);
  foldLinkedControls(module);
  eraseUnreachable(module);
}

void prepareForBackEnd(llvm::Module &module, llvm::TargetMachine &machine, unsigned level) {
  ruleOutHiddenArguments(module, machine, level);
  // The link kept it for the calls that OpenCL's printf has by now become.
  llvm::removeFromUsedLists(module, [](const llvm::Constant *kept) {
    const auto *global = llvm::dyn_cast<GlobalValue>(kept);
    return global && global->hasLocalLinkage() && global->getName() == "__printf_alloc";
  });
  hideUnusableKernelCopies(module);
  // -O0 keeps dead functions, which must count neither as dropped nor as users of a symbol.
  eraseUnreachable(module);
  dropCompletionAction(module);
}

} // namespace bcresolve::worker
