// The values in a control file. LLVM's reader of IR could crash its host on a damaged one, so they
// are taken from the records.
#pragma once

#include "support/diagnostic.h"

#include <llvm/ADT/StringMap.h>

namespace bcresolve {

/// Each variable of `bitcode` that starts as an integer, by name. `path` is for messages.
Expected<llvm::StringMap<unsigned>> readIntegerVariables(StringRef bitcode, StringRef path);

} // namespace bcresolve
