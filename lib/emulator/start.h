// The registers that the hardware fills in before a wave's first instruction.
#pragma once

#include "emulator/wave.h"

namespace bcresolve::emulator {

/// `wave` may have run before. All that the descriptor does not ask for is poison.
void startWave(Wave &wave, const Kernel &kernel, Group &group, unsigned indexInGroup);

/// Within the group.
Index workItemOf(const Group &group, unsigned flatIndex);

} // namespace bcresolve::emulator
