#pragma once

#include "arguments.h"

namespace bcresolve::cli {

/// The whole of `main`, for either program.
int runProgram(Program program, int argc, const char *const *argv) noexcept;

} // namespace bcresolve::cli
