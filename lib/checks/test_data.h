// The inputs of the test kernel, and the judging of its outputs against libm.
#pragma once

#include "plan/settings.h"

namespace bcresolve {

/// The test kernel's IR.
StringRef testKernelSource();

/// The kernel's buffer before a launch: inputs, and a sentinel in every output.
std::string makeTestBuffer();

enum class RanOn {
  Emulator,
  Gpu,
  /// So neither the libraries nor the machine code are to blame for a wrong value.
  GpuAfterEmulatorPassed
};

/// Gives the worst error in ULP. Results that `settings` leave undefined, such as that of an
/// infinite input under finite-only maths, are passed over.
Expected<double> judgeTestBuffer(StringRef buffer, const Settings &settings, RanOn ranOn);

} // namespace bcresolve
