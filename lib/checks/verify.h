// Links, compiles and runs the test kernel, and says what ran.
#pragma once

#include "checks/verdict.h"
#include "launch/hip_runtime.h"

namespace bcresolve {

struct Verification {
  TargetArtefact linked;
  Verdict verdict;
};

/// Fails only if the kernel cannot be linked; a later failure is a stage of the verdict.
Expected<Verification> verify(const Driver &driver, StringRef target, Journal &journal);

/// The stage "host", for a code object of the test kernel.
Check runOnEmulator(const Driver &driver, StringRef object, const Settings &settings);

} // namespace bcresolve
