#include "translate/intrinsic_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

constexpr llvm::StringLiteral prefix = "llvm.";
constexpr char disguisedDot = '$';

llvm::Intrinsic::ID intrinsicNamed(StringRef name) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::lookupIntrinsicID(name);
#else
  return llvm::Function::lookupIntrinsicID(name);
#endif
}

/// A struct or a target's type, whose name may have any words and dots.
bool startsNamedType(StringRef word) {
  // It may be what a pointer, an array or a vector holds.
  while (isOneOf(word.take_while(llvm::isAlpha), {"p", "a", "v", "nxv"}) &&
         word.find_if(llvm::isDigit) == word.find_if_not(llvm::isAlpha))
    word = word.drop_while(llvm::isAlpha).drop_while(llvm::isDigit);
  return startsWith(word, "s_") || startsWith(word, "sl_") || isOneOf(word, {"tamdgcn", "tspirv"});
}

bool changesNoMeaning(StringRef word) {
  const StringRef kind = word.take_while(llvm::isAlpha);
  if (kind != word && llvm::isDigit(word[kind.size()]))
    return isOneOf(kind, {"", "i", "f", "bf", "p", "v", "nxv", "a", "ppcf"}) ||
           // As people misspell them.
           isOneOf(kind, {"u", "s", "int", "uint", "fp", "float"});
  const bool isOtherType = isOneOf(kind, {"", "f", "isVoid", "Metadata"});
  const bool isMisspeltType = isOneOf(word, {"half", "bfloat", "float", "double", "ptr"});
  const bool isReadersMark = isOneOf(word, {"old", "renamed"});
  return isOtherType || isMisspeltType || isReadersMark;
}

} // namespace

bool isMistakenForIntrinsic(StringRef name) {
  if (!startsWith(name, prefix))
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

std::string disguiseIntrinsic(StringRef name) {
  std::string disguised = name.str();
  std::replace(disguised.begin() + prefix.size(), disguised.end(), '.', disguisedDot);
  return disguised;
}

std::string undisguised(StringRef text) {
  const auto isInName = [](char each) {
    return llvm::isAlnum(each) || each == '_' || each == disguisedDot;
  };
  std::string result = text.str();
  for (size_t at = text.find(prefix); at != StringRef::npos; at = text.find(prefix, at + 1)) {
    std::string name = (prefix + text.substr(at + prefix.size()).take_while(isInName)).str();
    std::replace(name.begin(), name.end(), disguisedDot, '.');
    if (intrinsicNamed(name) != llvm::Intrinsic::not_intrinsic)
      result.replace(at, name.size(), name);
  }
  return result;
}

void undisguiseIntrinsics(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (function.isIntrinsic())
      function.setName(undisguised(function.getName()));
}

} // namespace bcresolve
