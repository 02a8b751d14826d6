// Links, compiles and runs the test kernel, and says what ran.
#pragma once

#include "driver/driver.h"
#include "driver/module_io.h"
#include "launch/hip_runtime.h"
#include "resolver/engine.h"
#include "verify/verdict.h"

namespace bcresolve {

struct VerifyOptions {
  HipOptions hip;
  bool requireGpu = false;
  bool quick = false;
};

struct Verification {
  Plan plan;
  Verdict verdict;
};

/// Fails only if the kernel cannot be linked; a later failure is a stage of the verdict.
Expected<Verification> verify(const Engine &engine, const Children &children, StringRef target,
                              const VerifyOptions &options, Journal &journal);

/// The stage "host", for a code object of the test kernel.
Check runOnEmulator(const Driver &driver, StringRef object, const Settings &settings);

} // namespace bcresolve
