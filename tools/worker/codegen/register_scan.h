// The registers that machine code really names, by disassembly. An object records those of its
// kernels, which may be wrong, and not those of its other functions.
#pragma once

#include "worker/codegen/back_end.h"
#include "worker/codegen/register_reserve.h"

#include <map>

namespace bcresolve::worker {

/// The most that any function of `object` but a kernel names. Fails if that cannot be known.
Expected<Registers> scanFunctions(StringRef object, const MachineChoice &choice);

/// For each kernel of `objects`, the most that it and all that it can call, there or in `library`,
/// name. `module` has been compiled into one of them, and tells what calls what; it may be null.
std::map<std::string, Registers> scanKernels(ArrayRef<StringRef> objects,
                                             ArrayRef<LibraryFunction> library,
                                             const llvm::Module *module,
                                             const MachineChoice &choice);

} // namespace bcresolve::worker
