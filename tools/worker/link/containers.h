// Takes a job's inputs out of the files that hold several: archives and offload bundles.
#pragma once

#include "protocol/messages.h"

namespace bcresolve::worker {

/// Replaces each archive by its members.
Expected<std::vector<Input>> expandArchives(ArrayRef<Input> libraries);

/// Replaces each bundle by what it has for `target`, which may be empty if it has only one. Of an
/// archive's members, one with something for the target is enough.
Expected<std::vector<Input>> entriesFor(ArrayRef<Input> files, StringRef target);

bool isArchive(StringRef contents);

} // namespace bcresolve::worker
