#include "link/signature.h"

#include "link/context_mapper.h"
#include "support/text.h"

#include <llvm/IR/CallingConv.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/raw_ostream.h>

namespace bcresolve {
namespace {

bool isWideAddress(const llvm::Type *type) {
  return type->isPointerTy() ? areSameMemory(type->getPointerAddressSpace(), 0)
                             : type->isIntegerTy(64);
}

/// Into shared or private memory.
bool isNarrowPointer(const llvm::Type *type) {
  return type->isPointerTy() &&
         (type->getPointerAddressSpace() == 3 || type->getPointerAddressSpace() == 5);
}

/// Whether the two travel in the same registers and mean the same there. A float and an integer
/// share their registers too, but mistaking one for the other is never meant.
bool passesAlike(const llvm::Type *left, const llvm::Type *right) {
  return ContextMapper::sameShape(left, right) || (isWideAddress(left) && isWideAddress(right)) ||
         (isNarrowPointer(left) && right->isIntegerTy(32)) ||
         (isNarrowPointer(right) && left->isIntegerTy(32));
}

} // namespace

bool areSameMemory(unsigned firstAddressSpace, unsigned secondAddressSpace) {
  // The flat, global and constant address spaces give a byte of global memory the same address.
  const auto isWide = [](unsigned space) { return space <= 1 || space == 4; };
  return firstAddressSpace == secondAddressSpace ||
         (isWide(firstAddressSpace) && isWide(secondAddressSpace));
}

bool fits(Signature call, const llvm::Function &function) {
  const Signature callee = signatureOf(function);
  const llvm::Type *taken = call.type->getReturnType();
  const llvm::Type *given = callee.type->getReturnType();
  // HIP's headers have declared ockl's 64-bit ids as 32-bit, which reads the low half.
  const bool takesLowHalf = taken->isIntegerTy(32) && given->isIntegerTy(64) &&
                            startsWith(function.getName(), "__ockl_get_");
  return call.convention == callee.convention &&
         call.usesScalarRegisters == callee.usesScalarRegisters &&
         (takesLowHalf || taken->isVoidTy() || passesAlike(given, taken)) &&
         std::equal(callee.type->param_begin(), callee.type->param_end(), call.type->param_begin(),
                    call.type->param_end(), passesAlike);
}

std::string describe(Signature signature) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (signature.convention == llvm::CallingConv::Fast)
    stream << "fastcc ";
  else if (signature.convention != llvm::CallingConv::C)
    stream << "cc" << signature.convention << ' ';
  signature.type->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  if (signature.usesScalarRegisters)
    stream << " with inreg";
  return stream.str();
}

} // namespace bcresolve
