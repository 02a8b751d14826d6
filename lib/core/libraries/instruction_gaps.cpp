#include "libraries/instruction_gaps.h"

#include "llvm_versions/back_end_faults.h"

#include <llvm/IR/IntrinsicInst.h>

namespace bcresolve {
namespace {

unsigned generationOf(const Processor &processor) {
  return processor.isaNumber / 1000;
}

/// `name` is without "llvm.".
bool lacksBeforeGfx8(StringRef name) {
  // LLVM does f16 arithmetic in f32, but not these; and older ones abort on many others too.
  if (name.contains("f16"))
    return startsWith(name, "amdgcn.") || startsWith(name, "experimental.constrained.") ||
           (abortsOnHalfBeforeGfx8 && !startsWith(name, "convert."));
  return name.contains(".dpp") || startsWith(name, "amdgcn.wave.shuffle.") ||
         isOneOf(name, {"amdgcn.ds.bpermute", "amdgcn.ds.permute", "amdgcn.s.memrealtime"});
}

bool lacksIntrinsic(const Processor &processor, StringRef name) {
  name.consume_front("llvm.");
  if (generationOf(processor) < 8 && lacksBeforeGfx8(name))
    return true;
  if (startsWith(name, "amdgcn.ds.gws."))
    return generationOf(processor) >= 12;
  if (startsWith(name, "amdgcn.image."))
    return !processor.hasImages();
  // Images of one dimension are buffers, whose elements these convert.
  if (startsWith(name, "amdgcn.") &&
      (name.contains(".tbuffer.") || (name.contains(".buffer.") && name.contains(".format."))))
    return processor.isaNumber / 100 == 125;
  // On a CPU these become calls of libm.
  return name.consume_back(".f64") &&
         isOneOf(name, {"cos", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "sin"});
}

StringRef missingOnGfx6(const llvm::Instruction &instruction) {
  const bool updates = llvm::isa<llvm::AtomicRMWInst>(instruction);
  const llvm::Value *address =
      updates || llvm::isa<llvm::AtomicCmpXchgInst, llvm::AddrSpaceCastInst>(instruction)
          ? instruction.getOperand(0)
          : llvm::getLoadStorePointerOperand(&instruction);
  if (address && address->getType()->getPointerAddressSpace() == 0)
    return "a generic address";
  return updates && crashesOnAtomicUpdateOnGfx6 ? "an atomic update" : "";
}

} // namespace

StringRef missingInstruction(const Processor &processor, unsigned waveSize,
                             const llvm::Instruction &instruction) {
  if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const StringRef name = call->getCalledFunction()->getName();
    // Given leave to be inexact, LLVM picks the f16 instruction, and hangs where there is none.
    if (generationOf(processor) < 8 && startsWith(name, "llvm.sqrt.") && endsWith(name, "f16") &&
        call->hasMetadata(llvm::LLVMContext::MD_fpmath))
      return name;
    // gfx10 cannot swap the halves of a wave, and LLVM crashes on finding that out.
    if (waveSize == 64 && generationOf(processor) == 10 &&
        startsWith(name, "llvm.amdgcn.wave.shuffle."))
      return "a shuffle across 64 lanes";
    return lacksIntrinsic(processor, name) ? name : "";
  }
  // The optimiser may turn what follows into one of the f16 intrinsics.
  if (generationOf(processor) < 8 && abortsOnHalfBeforeGfx8 &&
      llvm::isa<llvm::BitCastInst>(instruction) && instruction.getOperand(0)->getType()->isHalfTy())
    return "the bits of an f16";
  return generationOf(processor) < 7 ? missingOnGfx6(instruction) : "";
}

bool isKnownToLack(const Processor &processor, StringRef feature) {
  if (feature == "extended-image-insts")
    return !processor.hasImages() || processor.name == "gfx90a";
  return generationOf(processor) < 8 &&
         isOneOf(feature, {"16-bit-insts", "dpp", "gfx8-insts", "s-memrealtime"});
}

} // namespace bcresolve
