#pragma once

#include "console.h"

namespace bcresolve::cli {

void runCommand(const Arguments &arguments, Console &console);

} // namespace bcresolve::cli
