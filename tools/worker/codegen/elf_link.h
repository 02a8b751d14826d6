// From relocatable objects to a loadable one, without touching the disk.
#pragma once

#include "support/diagnostic.h"

namespace bcresolve::worker {

/// What one of `objects` needs and none defines.
std::vector<std::string> undefinedSymbols(ArrayRef<std::string> objects);

/// The first call takes over the process's standard output and working directory. An error is in
/// lld's words.
Expected<std::string> linkObjects(ArrayRef<std::string> objects);

} // namespace bcresolve::worker
