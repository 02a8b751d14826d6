#include "worker/codegen/llvm_faults.h"

#include "worker/codegen/pass_limits.h"
#include "worker/diagnostics.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace bcresolve::worker {
namespace {

/// The opcodes' numbers are private to LLVM.
std::vector<llvm::MachineInstr *>
instructionsNamed(llvm::MachineFunction &function, llvm::function_ref<bool(llvm::StringRef)> test) {
  const llvm::TargetInstrInfo &table = *function.getSubtarget().getInstrInfo();
  std::vector<llvm::MachineInstr *> found;
  for (llvm::MachineBasicBlock &block : function)
    for (llvm::MachineInstr &instruction : block.instrs())
      if (test(table.getName(instruction.getOpcode())))
        found.push_back(&instruction);
  return found;
}

/// On gfx11 a trap becomes several blocks, and the pass that makes them goes on from the last. The
/// blocks between keep their pseudo-instructions, for which nothing is written.
bool expandTraps(llvm::MachineFunction &function) {
  const auto traps =
      instructionsNamed(function, [](auto name) { return name == "SIMULATED_TRAP"; });
  for (llvm::MachineInstr *trap : traps)
    function.getSubtarget().getTargetLowering()->EmitInstrWithCustomInserter(*trap,
                                                                             trap->getParent());
  return !traps.empty();
}

/// LLVM counts a load from memory into LDS among the LDS's own operations, and the chip does not. A
/// wait for all but some of those then ends too soon, so each waits for all.
bool waitForAllOfLds(llvm::MachineFunction &function) {
  if (instructionsNamed(function, [](llvm::StringRef name) {
        return name.starts_with("GLOBAL_LOAD_LDS_") || name.starts_with("SCRATCH_LOAD_LDS_");
      }).empty())
    return false;
  const int64_t field = function.getSubtarget().getCPU().starts_with("gfx10") ? 0x3F00 : 0xF00;
  for (llvm::MachineInstr *wait :
       instructionsNamed(function, [](auto name) { return name == "S_WAITCNT"; }))
    if (llvm::MachineOperand &counts = wait->getOperand(0); (counts.getImm() & field) != field)
      counts.setImm(counts.getImm() & ~field);
  return true;
}

struct MachineCure {
  /// The pass that it goes beside.
  llvm::StringLiteral pass;
  bool goesBefore;
  bool (*apply)(llvm::MachineFunction &);
  unsigned lastLlvm;
};

constexpr MachineCure machineCures[] = {
    {"finalize-isel", true, expandTraps, 22},
    {"si-insert-waitcnts", false, waitForAllOfLds, 22},
};

class CurePass final : public llvm::MachineFunctionPass {
public:
  explicit CurePass(const MachineCure &cure)
      : MachineFunctionPass(identities[&cure - machineCures]), cure_(cure) {}
  llvm::StringRef getPassName() const override { return "Cure a known fault"; }
  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    return cure_.apply(function);
  }

private:
  static inline std::array<char, std::size(machineCures)> identities = {};
  const MachineCure &cure_;
};

bool isLdsPointer(const llvm::Value *value) {
  constexpr unsigned ldsAddressSpace = 3;
  return value->getType()->isPtrOrPtrVectorTy() &&
         value->getType()->getPointerAddressSpace() == ldsAddressSpace;
}

/// False if it is of no kind that can be expanded.
bool expandAsLoop(llvm::Instruction &call, const llvm::TargetTransformInfo &target) {
  if (auto *set = llvm::dyn_cast<llvm::MemSetInst>(&call))
    llvm::expandMemSetAsLoop(set);
  else if (auto *copy = llvm::dyn_cast<llvm::MemCpyInst>(&call))
    llvm::expandMemCpyAsLoop(copy, target);
  else if (auto *move = llvm::dyn_cast<llvm::MemMoveInst>(&call);
           !move || !llvm::expandMemMoveAsLoop(move, target))
    return false;
  call.eraseFromParent();
  return true;
}

} // namespace

void CuringPasses::add(llvm::Pass *pass) {
  const llvm::PassInfo *known = llvm::Pass::lookupPassInfo(pass->getPassID());
  const llvm::StringRef name = known ? known->getPassArgument() : "";
  const auto addCures = [&](bool isBefore) {
    for (const MachineCure &cure : machineCures)
      if (cure.pass == name && cure.goesBefore == isBefore && cure.lastLlvm >= LLVM_VERSION_MAJOR)
        passes_.add(new CurePass(cure));
  };
  addCures(true);
  addWithinLimits(passes_, pass, name);
  addCures(false);
}

void prepareSanitizedLds(llvm::Module &module, llvm::TargetMachine &machine) {
  if (!module.getModuleFlag("nosanitize_address") ||
      llvm::none_of(module, [](const llvm::Function &each) {
        return each.hasKernelCallingConv() && each.hasFnAttribute(llvm::Attribute::SanitizeAddress);
      }))
    return;
  std::vector<llvm::Instruction *> missed;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
        if (!call->isAssumeLikeIntrinsic() && !call->doesNotAccessMemory() &&
            llvm::any_of(call->args(), isLdsPointer))
          missed.push_back(&instruction);
  const auto refuse = [](const llvm::Instruction &instruction, llvm::StringRef subject) {
    endInBackEnd(
        {"under AddressSanitizer, LDS is moved to global memory, and this access would "
         "stay behind",
         /*isCrash=*/false,
         Cause{"sanitized-lds", subject.str(), instruction.getFunction()->getName().str()}});
  };
  for (llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (llvm::isa<llvm::AddrSpaceCastInst>(instruction) && isLdsPointer(&instruction))
        refuse(instruction, "a cast of a generic pointer");
  for (llvm::Instruction *call : missed)
    if (!expandAsLoop(*call, machine.getTargetTransformInfo(*call->getFunction())))
      refuse(*call, llvm::cast<llvm::CallBase>(call)->getCalledFunction()->getName());
}

} // namespace bcresolve::worker
