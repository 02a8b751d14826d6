// The names that LLVM's AMDGPU back end takes in "target-features". It ignores any other, and says
// so on its host's stderr. For a release that the table skips, neither question may have an answer.
#pragma once

#include "support/text.h"

namespace bcresolve {

/// `feature` is without its sign. One that LLVM has retired still counts as known.
bool surelyKnowsFeature(unsigned major, StringRef feature);
bool surelyLacksFeature(unsigned major, StringRef feature);

/// The entries of a function's "target-features" that its author has chosen.
std::vector<StringRef> meantFeatures(StringRef list);

/// The name that `feature` is probably a slip for.
std::optional<std::string> suggestFeature(StringRef feature);

} // namespace bcresolve
