#pragma once

#include "support/diagnostic.h"

namespace bcresolve {

/// Writes all of `contents` or nothing: on failure an old file stays and no new one appears.
/// A device or a pipe, such as /dev/null, is written in place, and a link is written through.
Error writeFileAtomically(StringRef path, StringRef contents);

} // namespace bcresolve
