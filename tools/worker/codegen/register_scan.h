// The registers that machine code really names, by disassembly. An object records those of its
// kernels, which may be wrong, and not those of its other functions.
#pragma once

#include "codegen/back_end.h"
#include "codegen/register_reserve.h"

#include <map>

namespace bcresolve::worker {

/// The most that any function of `object` but a kernel names.
RegisterCounts scanFunctions(llvm::StringRef object, const MachineChoice &choice);

/// For each kernel of a code object, the most that it and all that it can call name. `module` has
/// been compiled into it, and tells what calls what; it may be null.
std::map<std::string, RegisterCounts>
scanKernels(llvm::StringRef codeObject, const llvm::Module *module, const MachineChoice &choice);

} // namespace bcresolve::worker
