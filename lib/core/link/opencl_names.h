// OpenCL's built-ins have C++'s mangled names, in which clangs spell a generic pointer in two ways:
// with the address space 0, as in PU3AS0f, or with none, as in Pf.
#pragma once

#include "support/text.h"

#include <optional>

namespace bcresolve {

/// The one of `exports` that differs from `name` only in that spelling.
std::optional<std::string> otherSpelling(StringRef name, ArrayRef<std::string> exports);

} // namespace bcresolve
