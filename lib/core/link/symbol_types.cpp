#include "link/symbol_types.h"

#include "link/call_sites.h"
#include "link/signature.h"
#include "llvm_versions/llvm_compat.h"

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

using llvm::GlobalValue;

/// 0 if the type does not say, as for C's `extern int table[]`.
uint64_t sizeOf(const GlobalValue &variable) {
  llvm::Type *type = variable.getValueType();
  return type->isSized()
             ? variable.getParent()->getDataLayout().getTypeAllocSize(type).getKnownMinValue()
             : 0;
}

std::string describeKind(const GlobalValue &global) {
  if (const auto *function = llvm::dyn_cast_or_null<llvm::Function>(global.getAliaseeObject()))
    return describe(signatureOf(*function));
  std::string type;
  llvm::raw_string_ostream stream(type);
  global.getValueType()->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return compose("a variable in address space {0}, of type {1}", global.getAddressSpace(),
                 stream.str());
}

/// Null for a record, and for bytes: front ends write those in many ways.
const llvm::Type *numberIn(const llvm::Type *type) {
  while (type->isArrayTy())
    type = type->getArrayElementType();
  type = type->getScalarType();
  return type->isFloatingPointTy() || (type->isIntegerTy() && type->getIntegerBitWidth() > 8)
             ? type
             : nullptr;
}

/// As C's `struct { int size; char data[]; }`, which its definition makes longer.
bool isOpenEnded(const llvm::Type *type) {
  while (type->isStructTy() && type->getNumContainedTypes() > 0)
    type = type->subtypes().back();
  return type->isArrayTy() && type->getArrayNumElements() == 0;
}

bool variablesClash(const GlobalValue &use, const GlobalValue &definition) {
  // OpenMP's runtime declares as constant what the program defines as global.
  if (!areSameMemory(use.getAddressSpace(), definition.getAddressSpace()))
    return true;
  const llvm::Type *used = numberIn(use.getValueType());
  const llvm::Type *defined = numberIn(definition.getValueType());
  if (used && defined && used != defined)
    return true;
  // Of several common variables, the largest is kept.
  if (use.hasCommonLinkage() && definition.hasCommonLinkage())
    return false;
  // A byte is how IR declares what it wants only the address of.
  const bool givesSize =
      !use.isDeclaration() || (use.getValueType()->isSized() && !isOpenEnded(use.getValueType()) &&
                               !use.getValueType()->isIntegerTy(8));
  return givesSize ? sizeOf(use) != sizeOf(definition) : sizeOf(use) > sizeOf(definition);
}

std::optional<Signature> findWrongCall(const llvm::Function &declared,
                                       const llvm::Function &defined) {
  // Only the calls say what is passed: C may declare a function with no prototype.
  const CallSites sites = findCallSites(declared);
  for (const llvm::CallBase *call : sites.direct)
    if (!fits(signatureOf(*call), defined))
      return signatureOf(*call);
  const bool isUnprototyped = declared.isVarArg() && declared.arg_empty();
  if (isUnprototyped || fits(signatureOf(declared), defined))
    return std::nullopt;
  return signatureOf(declared);
}

} // namespace

std::optional<TypeClash> findTypeClash(const GlobalValue &use, const GlobalValue &definition) {
  if (&use == &definition || llvm::isa<llvm::GlobalAlias>(use) ||
      (use.isDeclaration() && use.use_empty()))
    return std::nullopt;
  const auto *declared = llvm::dyn_cast<llvm::Function>(&use);
  const auto *defined = llvm::dyn_cast_or_null<llvm::Function>(definition.getAliaseeObject());
  if (declared && defined) {
    const std::optional<Signature> wrong = findWrongCall(*declared, *defined);
    return wrong ? std::optional(TypeClash{describe(*wrong), describeKind(definition)})
                 : std::nullopt;
  }
  if (declared || defined || variablesClash(use, definition))
    return TypeClash{describeKind(use), describeKind(definition)};
  return std::nullopt;
}

} // namespace bcresolve
