// A module that the host has made, before the C++ API works on it.
#pragma once

#include "support/diagnostic.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

namespace bcresolve {

/// Loads what the host has left unread, and refuses a module that cannot be linked.
inline Error makeReady(llvm::Module &module) {
#if LLVM_VERSION_MAJOR < 17
  if (module.getContext().supportsTypedPointers())
    return fail(BCR_ERROR_INVALID_MODULE, "the module's LLVMContext uses typed pointers",
                "call setOpaquePointers(true) on the context before the module is made");
#endif
  if (Error error = module.materializeAll())
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("cannot read the rest of the module {0}: {1}",
                        quote(module.getModuleIdentifier()), llvm::toString(std::move(error))),
                "make the module again");
  return Error::success();
}

} // namespace bcresolve
