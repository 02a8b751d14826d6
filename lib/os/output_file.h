#pragma once

#include "support/diagnostic.h"

#include <sys/types.h>

namespace bcresolve {

/// Writes all of `contents` or nothing: on failure an old file stays and no new one appears.
/// A device, a pipe or a descriptor, such as /dev/stdout, is written in place, and a link is
/// written through. A file that is replaced keeps its owner, group, permissions and access list; a
/// new one gets `mode`, less the umask.
Error writeFileAtomically(StringRef path, StringRef contents, mode_t mode = 0666);

} // namespace bcresolve
