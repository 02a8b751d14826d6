// OpenMP's device runtime comes with each clang and not with ROCm, and suits only that clang.
#pragma once

#include "protocol/messages.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Nothing if `module` leaves none of the runtime's functions undefined, or none is installed.
/// `target` may be empty.
Expected<std::optional<Input>> findOpenMpRuntime(const System &system, const llvm::Module &module,
                                                 StringRef target);

/// Whether clang has made it for an OpenMP program's device.
bool isOpenMpModule(const llvm::Module &module);

} // namespace bcresolve::worker
