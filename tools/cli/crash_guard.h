// Turns a crash or a hang in LLVM's reader into an ordinary error. The library may not handle
// signals, but a program may.
#pragma once

#include "console.h"

namespace bcresolve::cli {

/// From now on, a crash or a hang starts this program again with `argv`, only to report it. A
/// signal handler could write neither JSON nor a quoted name.
void guardAgainstCrashes(const char *const *argv);

/// Reports what made the guard start this process, and returns true; false in any other process.
bool reportEarlierCrash(const Arguments &arguments, Console &console);

} // namespace bcresolve::cli
