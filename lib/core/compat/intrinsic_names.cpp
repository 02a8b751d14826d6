#include "compat/intrinsic_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Intrinsics.h>

namespace bcresolve {
namespace {

llvm::Intrinsic::ID intrinsicNamed(StringRef name) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::lookupIntrinsicID(name);
#else
  return llvm::Function::lookupIntrinsicID(name);
#endif
}

/// A struct or a target's type, whose name may have any words and dots.
bool startsNamedType(StringRef word) {
  return word.contains("s_") || word.contains("sl_") || word == "tamdgcn" || word == "tspirv";
}

bool changesNoMeaning(StringRef word) {
  const StringRef kind = word.take_while(llvm::isAlpha);
  if (kind != word && llvm::isDigit(word[kind.size()]))
    return isOneOf(kind, {"", "i", "f", "bf", "p", "v", "nxv", "a", "ppcf", "x"});
  const bool isOtherType = isOneOf(kind, {"", "f", "isVoid", "Metadata"});
  const bool isMisspeltType = isOneOf(word, {"half", "bfloat", "float", "double", "ptr"});
  const bool isReadersMark = isOneOf(word, {"old", "renamed"});
  return isOtherType || isMisspeltType || isReadersMark;
}

} // namespace

bool isMistakenForIntrinsic(StringRef name) {
  if (!startsWith(name, "llvm."))
    return false;
  const llvm::Intrinsic::ID id = intrinsicNamed(name);
  if (id == llvm::Intrinsic::not_intrinsic)
    return false;
  for (StringRef word : splitAt(name.substr(llvm::Intrinsic::getBaseName(id).size()), '.')) {
    if (startsNamedType(word))
      return false;
    if (!changesNoMeaning(word))
      return true;
  }
  return false;
}

} // namespace bcresolve
