#pragma once

#include "search/install.h"

namespace bcresolve {

/// Lines for a POSIX shell that make clang, hipcc, XLA and MLIR use `install`. With no `reader`,
/// its files are made readable for this library's own LLVM, and so for every later one.
Expected<std::string> shellEnvironment(const System &system, const Install &install,
                                       std::optional<unsigned> reader);

bool isSetByShellEnvironment(StringRef variable);

} // namespace bcresolve
