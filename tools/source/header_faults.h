// Functions of HIP's header that give wrong values, and what cures them. docs/support.md lists
// them.
#pragma once

#include <string>

namespace bcresolve::source {

/// Each such function returns the right value in its first statement. The lines keep their numbers.
std::string withKnownFaultsCured(std::string header);

} // namespace bcresolve::source
