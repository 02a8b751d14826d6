// Which names of a module matter outside it.
#pragma once

#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace bcresolve {

/// That of LDS.
inline constexpr unsigned sharedAddressSpace = 3;

inline bool isKernel(const llvm::GlobalValue &global) {
  const auto *function = llvm::dyn_cast_or_null<llvm::Function>(global.getAliaseeObject());
  // The link turns the last two into the first.
  return function && (function->getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ||
                      function->getCallingConv() == llvm::CallingConv::SPIR_KERNEL ||
                      function->getCallingConv() == llvm::CallingConv::PTX_Kernel);
}

/// By an attribute that clang gives every function. Its name in llvm.ident would prove less, since
/// the device libraries bring that into any module.
inline bool isWrittenByClang(const llvm::Function &function) {
  return function.hasFnAttribute("stack-protector-buffer-size");
}

/// A kernel, or a variable that the host is said to write, under its own name or an alias.
inline bool isLookedUpByHost(const llvm::GlobalValue &global) {
  if (global.isDeclarationForLinker())
    return false;
  const auto *variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(global.getAliaseeObject());
  if (variable)
    return variable->isExternallyInitialized() && !global.hasLocalLinkage();
  return isKernel(global) && (llvm::isa<llvm::Function>(global) || !global.hasLocalLinkage());
}

/// A function that other modules may call until there is a code object, and nothing afterwards.
inline bool isHiddenHelper(const llvm::GlobalValue &global) {
  return global.hasHiddenVisibility() && !global.isDeclarationForLinker() &&
         llvm::isa_and_nonnull<llvm::Function>(global.getAliaseeObject()) && !isKernel(global);
}

/// Whether nothing but llvm.used and llvm.compiler.used names it. The code then needs no address.
inline bool isOnlyListedAsUsed(const llvm::Value &value) {
  return llvm::all_of(value.users(), [](const llvm::User *user) {
    if (llvm::isa<llvm::GlobalValue>(user))
      return isOneOf(user->getName(), {"llvm.used", "llvm.compiler.used"});
    return llvm::isa<llvm::Constant>(user) && isOnlyListedAsUsed(*user);
  });
}

/// Whether lld itself defines `name` when something refers to it.
inline bool isLinkerSymbol(StringRef name) {
  static constexpr llvm::StringLiteral names[] = {"_DYNAMIC",
                                                  "_GLOBAL_OFFSET_TABLE_",
                                                  "__bss_start",
                                                  "__dso_handle",
                                                  "__ehdr_start",
                                                  "__executable_start",
                                                  "__fini_array_end",
                                                  "__fini_array_start",
                                                  "__init_array_end",
                                                  "__init_array_start",
                                                  "__preinit_array_end",
                                                  "__preinit_array_start",
                                                  "_edata",
                                                  "_end",
                                                  "_etext"};
  // lld also defines "end", "etext" and "edata", but there a forgotten definition is far likelier.
  return llvm::is_contained(names, name) || startsWith(name, "__start_") ||
         startsWith(name, "__stop_");
}

} // namespace bcresolve
