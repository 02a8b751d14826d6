#pragma once

#include "console.h"

namespace bcresolve::cli {

/// Replaces this process with the program, under the shim, so that its exit status and its signals
/// need no passing on. Returns only on failure. `installFolder`, if any, is the only one to serve.
void runUnderShim(const Arguments &arguments, const char *installFolder, Console &console);

} // namespace bcresolve::cli
