#pragma once

#include "plan/plan.h"

namespace bcresolve {

/// Writes the plan's generated files to a private per-user folder, for a program that needs paths,
/// and fills in those paths; likewise translated copies of the files that LLVM `reader` cannot
/// read. The folder may be deleted at any time.
Error storeGeneratedFiles(const System &system, Plan &plan,
                          std::optional<unsigned> reader = std::nullopt);

} // namespace bcresolve
