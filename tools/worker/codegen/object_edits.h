// Makes objects that were generated apart fit to be linked as one.
#pragma once

#include "protocol/messages.h"

namespace bcresolve::worker {

/// Each with its names in place of the placeholders. lld would keep every object's note of
/// metadata, and old runtimes read only one, so the first describes the kernels of all.
std::vector<std::string> withNamesAndOneNote(ArrayRef<NamedObject> parts);

std::string withoutNote(const std::string &object);

} // namespace bcresolve::worker
