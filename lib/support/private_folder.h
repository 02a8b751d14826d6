#pragma once

#include "support/system.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace bcresolve {

/// Has `fill` put generated files into a folder that only this user can write to, trying the cache
/// folder and then the temporary one, and returns the folder. Its name is a hash of `identity`,
/// which must determine the contents, so that processes that fill it at once all agree.
Expected<std::string> fillPrivateFolder(const System &system, StringRef identity,
                                        llvm::function_ref<Error(const std::string &)> fill);

} // namespace bcresolve
