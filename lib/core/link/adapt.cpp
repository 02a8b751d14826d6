#include "link/adapt.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

/// A slot is always in private memory. tinygrad names no address space, as for a CPU.
void moveToPrivateMemory(llvm::AllocaInst &slot) {
  constexpr unsigned privateAddressSpace = 5;
  if (slot.getType()->getPointerAddressSpace() != 0)
    return;
  // Such a marker takes only the slot itself, and is only a hint.
  for (llvm::User *user : llvm::make_early_inc_range(slot.users()))
    if (auto *marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
        marker && marker->isLifetimeStartOrEnd())
      marker->eraseFromParent();
  llvm::IRBuilder<> builder(&slot);
  llvm::AllocaInst *moved = builder.Insert(new llvm::AllocaInst(
      slot.getAllocatedType(), privateAddressSpace, slot.getArraySize(), slot.getAlign()));
  moved->takeName(&slot);
  moved->copyMetadata(slot);
  slot.replaceAllUsesWith(builder.CreateAddrSpaceCast(moved, slot.getType()));
  slot.eraseFromParent();
}

/// The attribute became metadata in LLVM 20. The readers' own upgrade misspells one kind, which
/// leaves a loop in place of the hardware's instruction, and no upgrade sees a JIT's module.
void allowHardwareAtomic(llvm::AtomicRMWInst &atomic) {
  llvm::MDNode *mark = llvm::MDNode::get(atomic.getContext(), {});
  constexpr const char *misspelt = "amdgpu.no.fine.grained.host.memory";
  const bool isAllowed =
      atomic.getFunction()->getFnAttribute("amdgpu-unsafe-fp-atomics").getValueAsString() == "true";
  if (!atomic.isFloatingPointOperation() || (!isAllowed && !atomic.getMetadata(misspelt)))
    return;
  atomic.setMetadata(misspelt, nullptr);
  atomic.setMetadata("amdgpu.no.fine.grained.memory", mark);
  if (isAllowed) {
    atomic.setMetadata("amdgpu.no.remote.memory", mark);
    atomic.setMetadata("amdgpu.ignore.denormal.mode", mark);
  }
}

} // namespace

void adaptToBackEnd(llvm::Module &module) {
  for (llvm::Function &function : module) {
    // LLVM's reader makes a ptx_kernel of whatever nvvm.annotations names, as clang 19's OpenMP
    // does for every GPU.
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel ||
        function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
      function.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
    llvm::SmallVector<llvm::AllocaInst *, 8> slots;
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
        slots.push_back(slot);
      else if (auto *atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
        allowHardwareAtomic(*atomic);
    for (llvm::AllocaInst *slot : slots)
      moveToPrivateMemory(*slot);
  }
}

} // namespace bcresolve
