// How a function is called, in a form that can be compared across contexts.
#pragma once

#include <llvm/IR/Attributes.h>

#include <string>

namespace llvm {
class Function;
class FunctionType;
} // namespace llvm

namespace bcresolve {

struct Signature {
  const llvm::FunctionType *type;
  unsigned convention;
  bool usesScalarRegisters = false;
};

/// Of a call or a function.
template <typename Callable> Signature signatureOf(const Callable &callable) {
  return {callable.getFunctionType(), callable.getCallingConv(),
          callable.getAttributes().hasAttrSomewhere(llvm::Attribute::InReg)};
}

/// Whether a call made as `call` works on `function`.
bool fits(Signature call, const llvm::Function &function);

/// Whether a pointer into the one address space is good for the other.
bool areSameMemory(unsigned firstAddressSpace, unsigned secondAddressSpace);

std::string describe(Signature signature);

} // namespace bcresolve
