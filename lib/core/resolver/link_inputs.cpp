// Apart from linker.cpp, so that a host that does not call this needs no llvm::Linker.
#include "link/inputs.h"
#include "resolver/host_module.h"
#include "support/fork_lock.h"

#include <bcresolve/llvm.h>
#include <llvm/IR/Module.h>

namespace bcresolve {

Error linkInputs(llvm::Module &module, Modules inputs, Modules libraries) {
  const ForkLock forkLock;
  if (Error error = makeReady(module))
    return error;
  for (const Modules *modules : {&inputs, &libraries})
    for (const auto &each : *modules) {
      if (!each || &each->getContext() != &module.getContext())
        return fail(BCR_ERROR_INVALID_ARGUMENT,
                    "one of the modules given to linkInputs is null, or in another LLVMContext",
                    "load them all into the first module's context");
      if (Error error = makeReady(*each))
        return error;
    }
  return joinInputs(module, std::move(inputs), std::move(libraries));
}

} // namespace bcresolve
