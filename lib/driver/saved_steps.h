// What the options for looking inside a job give: the IR after each step, and each step's time.
#pragma once

#include "driver/driver.h"

namespace bcresolve {

using StepTimes = std::vector<std::pair<std::string, double>>;

void addTimes(StepTimes &totals, const StepTimes &more);

/// Writes a file such as "gfx90a.3-optimised.7.ll" for `step` "3-optimised.ll" and the part 7.
Error saveStep(const Driver &driver, const Job &job, StringRef target, std::optional<size_t> part,
               StringRef step, StringRef contents);

} // namespace bcresolve
