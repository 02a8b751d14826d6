#include "worker/codegen/causes.h"

#include "link/exports.h"
#include "link/maths_table.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

std::string nameOfType(const llvm::Type &type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

/// Such values can be moved, and no more.
std::optional<Cause> findOddType(const Instruction &instruction) {
  const bool onlyMoves =
      isa<llvm::LoadInst, llvm::StoreInst, llvm::BitCastInst, llvm::PHINode, llvm::SelectInst,
          llvm::ReturnInst>(instruction) ||
      (isa<llvm::CallBase>(instruction) && !isa<llvm::IntrinsicInst>(instruction));
  llvm::SmallVector<const llvm::Type *, 4> types = {instruction.getType()};
  for (const llvm::Value *operand : instruction.operand_values())
    types.push_back(operand->getType());
  for (const llvm::Type *type : types) {
    if (type->isScalableTy())
      return Cause{"scalable-vector", nameOfType(*type)};
    if (type->isFPOrFPVectorTy() && type->getScalarSizeInBits() > 64 && !onlyMoves)
      return Cause{"wide-float", nameOfType(*type->getScalarType())};
  }
  return std::nullopt;
}

std::optional<Cause> findOddAtomic(const Instruction &instruction) {
  const std::optional<llvm::SyncScope::ID> scope = llvm::getAtomicSyncScopeID(&instruction);
  if (!scope)
    return std::nullopt;
  const llvm::StringRef name = instruction.getContext().getSyncScopeName(*scope).value_or("");
  llvm::StringRef stem = name;
  if (stem.consume_back("one-as"))
    stem.consume_back("-");
  if (!llvm::is_contained({"", "singlethread", "wavefront", "workgroup", "cluster", "agent"}, stem))
    return Cause{"scope", name.str()};
  const auto check = [&](const auto *access, const llvm::Value &value) -> std::optional<Cause> {
    const uint64_t size = instruction.getDataLayout().getTypeStoreSize(value.getType());
    constexpr unsigned constantAddressSpace = 4;
    if (size <= 8 && access->getAlign() >= size &&
        access->getPointerAddressSpace() != constantAddressSpace)
      return std::nullopt;
    return Cause{"atomic", (nameOfType(*value.getType()) + ", aligned to " +
                            llvm::Twine(access->getAlign().value()) + ", in address space " +
                            llvm::Twine(access->getPointerAddressSpace()))
                               .str()};
  };
  if (const auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return check(update, *update);
  if (const auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return check(exchange, *exchange->getCompareOperand());
  if (const auto *load = dyn_cast<llvm::LoadInst>(&instruction))
    return check(load, *load);
  const auto *store = dyn_cast<llvm::StoreInst>(&instruction);
  return store ? check(store, *store->getValueOperand()) : std::nullopt;
}

std::optional<Cause> findOddIntrinsic(const llvm::IntrinsicInst &call) {
  namespace id = llvm::Intrinsic;
  const llvm::Function &intrinsic = *call.getCalledFunction();
  const std::string name = intrinsic.getName().str();
  const bool isWave64 = call.getFunction()
                            ->getFnAttribute("target-features")
                            .getValueAsString()
                            .contains("+wavefrontsize64");
  const bool takesMask = call.getIntrinsicID() == id::amdgcn_inverse_ballot;
  if (takesMask || llvm::is_contained({id::amdgcn_ballot, id::amdgcn_icmp, id::amdgcn_fcmp},
                                      call.getIntrinsicID())) {
    const unsigned bits =
        (takesMask ? call.getArgOperand(0) : &call)->getType()->getIntegerBitWidth();
    if (isWave64 ? bits != 64 : bits != 32 && takesMask)
      return Cause{isWave64 ? "mask-for-wave-32" : "mask-for-wave-64", name};
  }
  if (intrinsic.isTargetIntrinsic() && !intrinsic.getName().starts_with("llvm.amdgcn."))
    return Cause{"other-gpu", name};
  return std::nullopt;
}

std::optional<Cause> findCauseIn(const Instruction &instruction) {
  if (std::optional<Cause> cause = findOddType(instruction))
    return cause;
  if (std::optional<Cause> cause = findOddAtomic(instruction))
    return cause;
  if (instruction.isEHPad() || isa<llvm::InvokeInst, llvm::ResumeInst>(instruction))
    return Cause{"exception", instruction.getOpcodeName()};
  for (const llvm::Value *operand : instruction.operand_values()) {
    if (isa<llvm::BlockAddress>(operand) || isa<llvm::IndirectBrInst>(instruction))
      return Cause{"computed-goto", "blockaddress"};
    if (const auto *global = dyn_cast<llvm::GlobalValue>(operand->stripInBoundsOffsets());
        global && global->isThreadLocal())
      return Cause{"thread-local", global->getName().str()};
  }
  const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call ? findOddIntrinsic(*call) : std::nullopt;
}

/// The back end has no instruction for some types of these, and no libm to call.
bool isMathsIntrinsic(const llvm::IntrinsicInst &call) {
  const llvm::StringRef name = call.getCalledFunction()->getName();
  const MathsFunction *maths = isConstrainedIntrinsic(name) ? nullptr : findMathsIntrinsic(name);
  return maths && llvm::any_of(maths->backEnd, [](const BackEndSupport &support) {
           return support.compilesFrom > LLVM_VERSION_MAJOR;
         });
}

/// What the back end takes in most cases, and so is the cause only if nothing else is.
std::optional<Cause> findLikelyCauseIn(const Instruction &instruction) {
  for (const llvm::Value *operand : instruction.operand_values())
    if (const auto *variable = dyn_cast<llvm::GlobalVariable>(operand->stripInBoundsOffsets());
        variable && variable->getAddressSpace() == sharedAddressSpace &&
        !variable->getName().starts_with("llvm.") &&
        instruction.getFunction()->getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL)
      return Cause{"shared-outside-kernel", variable->getName().str()};
  const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!call || (!isa<llvm::ConstrainedFPIntrinsic>(call) && !isMathsIntrinsic(*call)))
    return std::nullopt;
  return Cause{isMathsIntrinsic(*call) ? "maths" : "strict-maths",
               call->getCalledFunction()->getName().str()};
}

} // namespace

std::optional<Cause> findCause(const llvm::Module &module, const llvm::Function *function) {
  for (const llvm::GlobalVariable &variable : module.globals())
    if (!function && variable.getAddressSpace() == sharedAddressSpace &&
        variable.hasInitializer() && !isa<llvm::UndefValue>(variable.getInitializer()))
      return Cause{"shared-initialiser", variable.getName().str()};
  for (const auto find : {findCauseIn, findLikelyCauseIn})
    for (const llvm::Function &each : module)
      if (!function || &each == function)
        for (const Instruction &instruction : llvm::instructions(each))
          if (std::optional<Cause> cause = find(instruction)) {
            cause->function = each.getName().str();
            return cause;
          }
  return std::nullopt;
}

} // namespace bcresolve::worker
