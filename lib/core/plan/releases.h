// What follows for an install from release_table.h.
#pragma once

#include "plan/controls.h"
#include "search/install.h"

namespace bcresolve {

/// Whether the libraries of `install` have stopped reading `control`. Its files may then be gone,
/// or, as for daz in ROCm 6.4, define nothing.
bool isRetired(Control control, const Install &install);

/// The retired libraries that `install` lacks and has no need of, so that empty ones will do.
std::vector<StringRef> droppedLibraries(const Install &install);

/// Whether it has every file that clang up to 22 wants to see listed.
bool suitsClang(const Install &install);

/// A version that the runtime of the same ROCm release loads. `install` may be null.
unsigned defaultCodeObjectVersion(const Install *install);

/// Warns if the runtime of the same ROCm release may not load `version`. `install` may be null.
void warnIfRuntimeIsOlder(const Install *install, const Settings &settings, Warnings &warnings);

/// A major and a minor number.
using HipVersion = std::pair<unsigned, unsigned>;

/// The oldest and the newest HIP that `install` may have come with. `rocmVersion` may be empty.
std::pair<HipVersion, HipVersion> hipVersionsOf(const Install &install, StringRef rocmVersion);

struct RuntimeAbilities {
  unsigned newestCodeObjectVersion;
  bool loadsGenericTargets;
};

/// What a HIP runtime loads. One that is later than the table is taken for its last row.
RuntimeAbilities abilitiesOf(HipVersion runtime);

} // namespace bcresolve
