// A caller's number as the bytes of a kernel's argument.
#pragma once

#include "launch/launch.h"

namespace bcresolve {

/// For an argument of `size` bytes, which `name` describes. Where `type` is empty or unknown, an
/// integer is passed as one, and a double as floating point.
Expected<std::string> encodeScalar(const LaunchArgument &given, uint64_t size, StringRef type,
                                   StringRef name);

} // namespace bcresolve
