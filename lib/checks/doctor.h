#pragma once

#include "checks/verify.h"

namespace bcresolve {

/// Checks the installs, the variables, the GPUs, access to them and the HIP runtime, and verifies
/// each of `targets`, or if there are none, each GPU's. No check's failure stops the others. The
/// journal gets the search's trace.
Verdict diagnose(const Driver &driver, ArrayRef<std::string> targets, Journal &journal);

} // namespace bcresolve
