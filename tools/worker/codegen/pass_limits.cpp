#include "worker/codegen/pass_limits.h"

#include "support/text.h"
#include "worker/llvm_option.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/LegacyPassManagers.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>

#include <list>

namespace bcresolve::worker {
namespace {

/// Roughly, the machine instructions that it becomes.
uint64_t weightOf(const llvm::Instruction &instruction) {
  constexpr uint64_t ofDivision = 10;
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.isIntDivRem() || instruction.getOpcode() == llvm::Instruction::FDiv ||
                 (call && call->getIntrinsicID() == llvm::Intrinsic::sqrt)
             ? ofDivision
             : 1;
}

std::vector<llvm::Instruction *> placesToCut(llvm::BasicBlock &block) {
  constexpr uint64_t longestWhole = 8000, pieceLength = 250;
  std::vector<llvm::Instruction *> places;
  uint64_t length = 0, lastCut = 0;
  for (llvm::Instruction &instruction : block) {
    // These belong in a block's first piece, and a tail call stays with its return.
    if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) {
      places.clear();
    } else if (length >= lastCut + pieceLength && !instruction.isTerminator()) {
      places.push_back(&instruction);
      lastCut = length;
    }
    length += weightOf(instruction);
  }
  if (length <= longestWhole)
    places.clear();
  return places;
}

/// Instruction selection, the scheduler and the register allocator's evictions are each quadratic
/// in one block.
class BlockCutter final : public llvm::FunctionPass {
public:
  BlockCutter() : FunctionPass(identity) {}
  llvm::StringRef getPassName() const override { return "Cut long blocks"; }

  bool runOnFunction(llvm::Function &function) override {
    std::vector<llvm::Instruction *> places;
    for (llvm::BasicBlock &block : function)
      llvm::append_range(places, placesToCut(block));
    // From the end, so that each instruction moves once.
    for (llvm::Instruction *place : llvm::reverse(places)) {
      place->getParent()->splitBasicBlock(place);
      // The pieces are joined again before the last scheduler runs.
      llvm::IRBuilder<> builder(place);
      builder.CreateIntrinsic(llvm::Intrinsic::amdgcn_sched_barrier, {builder.getInt32(0)});
    }
    return !places.empty();
  }

private:
  static inline char identity = 0;
};

bool hasManyAddresses(const llvm::Function &function) {
  constexpr ptrdiff_t most = 1000;
  return llvm::count_if(llvm::instructions(function), llvm::IsaPred<llvm::GetElementPtrInst>) >
         most;
}

bool hasDeepArithmetic(const llvm::Function &function) {
  using llvm::Instruction;
  constexpr unsigned mostSteps = 500;
  constexpr std::array opcodes = {Instruction::Add, Instruction::Sub, Instruction::Mul,
                                  Instruction::Shl};
  llvm::DenseMap<const llvm::Value *, unsigned> depths;
  for (const Instruction &step : llvm::instructions(function)) {
    if (!llvm::is_contained(opcodes, step.getOpcode()))
      continue;
    const unsigned depth =
        1 + std::max(depths.lookup(step.getOperand(0)), depths.lookup(step.getOperand(1)));
    if (depth > mostSteps)
      return true;
    depths[&step] = depth;
  }
  return false;
}

bool hasManyBlocks(const llvm::Function &function) {
  // Triton's matrix product has under a million.
  constexpr uint64_t mostBlocksTimesInstructions = 5'000'000;
  return uint64_t{function.getInstructionCount()} * function.size() > mostBlocksTimesInstructions;
}

bool hasLongBlock(const llvm::Function &function) {
  constexpr size_t mostInstructions = 3000;
  return llvm::any_of(
      function, [](const llvm::BasicBlock &block) { return block.size() > mostInstructions; });
}

struct PassLimit {
  llvm::StringLiteral pass;
  bool (*isOver)(const llvm::Function &);
  /// The switches that make it cheaper. With none, the whole pass is left out.
  std::array<const char *, 2> switches = {};
};

constexpr const char *secondRoundOff = "amdgpu-disable-unclustered-high-rp-reschedule";
constexpr const char *thirdRoundOff = "amdgpu-disable-clustered-low-occupancy-reschedule";

constexpr PassLimit passLimits[] = {
    // It compares each address with all before it.
    {"slsr", hasManyAddresses},
    // It makes a formula of each step, and subtracts those from each other.
    {"slsr", hasDeepArithmetic},
    // It moves an instruction one block at a time.
    {"sink", hasManyBlocks},
    // For each condition, it works out again where each value is live.
    {"si-opt-vgpr-liverange", hasManyBlocks},
    // Over a row of loops it is cubic, unless it takes the copies on their edges first.
    {"register-coalescer", hasManyBlocks, {"join-splitedges"}},
    // In each block, it asks every register of the function whether it is live.
    {"si-form-memory-clauses", hasManyBlocks},
    // After its first round, each move may renumber the rest of the function.
    {"machine-scheduler", hasManyBlocks, {secondRoundOff, thirdRoundOff}},
    // The third round only spends spare registers, and in such a block it can cost as much as the
    // other two.
    {"machine-scheduler", hasLongBlock, {thirdRoundOff}},
};

/// Takes a pass's place, and runs it as its limit allows.
class LimitedPass final : public llvm::FunctionPass {
public:
  LimitedPass(llvm::Pass *pass, const PassLimit &limit)
      : FunctionPass(identity), pass_(static_cast<llvm::FunctionPass *>(pass)), limit_(limit) {}

  llvm::StringRef getPassName() const override { return pass_->getPassName(); }
  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    pass_->getAnalysisUsage(usage);
  }
  bool doInitialization(llvm::Module &module) override { return pass_->doInitialization(module); }
  bool doFinalization(llvm::Module &module) override { return pass_->doFinalization(module); }

  bool runOnFunction(llvm::Function &function) override {
    if (!limit_.isOver(function))
      return runPass(function);
    std::list<LlvmOption> switches;
    for (const char *name : limit_.switches)
      if (name)
        switches.emplace_back(name, "true");
    return !switches.empty() && runPass(function);
  }

private:
  bool runPass(llvm::Function &function) {
    llvm::PMDataManager &manager = getResolver()->getPMDataManager();
    if (!pass_->getResolver())
      pass_->setResolver(new llvm::AnalysisResolver(manager));
    pass_->getResolver()->clearAnalysisImpls();
    manager.initializeAnalysisImpl(pass_.get());
    return pass_->runOnFunction(function);
  }

  static inline char identity = 0;
  const std::unique_ptr<llvm::FunctionPass> pass_;
  const PassLimit &limit_;
};

} // namespace

void addWithinLimits(llvm::legacy::PassManagerBase &passes, llvm::Pass *pass, StringRef name) {
  for (const PassLimit &limit : passLimits)
    if (limit.pass == name)
      pass = new LimitedPass(pass, limit);
  passes.add(pass);
  // The first is the last pass that joins blocks. -O0 has only the second.
  if (isOneOf(name, {"codegenprepare", "amdgpu-unify-divergent-exit-nodes"}))
    passes.add(new BlockCutter);
}

} // namespace bcresolve::worker
