// Each family gives the action for a statement that is one of its own, and nothing for any other.
#pragma once

#include "emulator/wave.h"

namespace bcresolve::emulator {

Action bindControl(Statement &statement, const Kernel &kernel);
Action bindScalar(Statement &statement, const Kernel &kernel);
Action bindScalarLoad(Statement &statement, const Kernel &kernel);
Action bindVectorMemory(Statement &statement, const Kernel &kernel);
Action bindLds(Statement &statement, const Kernel &kernel);
Action bindCrossLane(Statement &statement, const Kernel &kernel);
Action bindMatrix(Statement &statement, const Kernel &kernel);
Action bindVector(Statement &statement, const Kernel &kernel);

/// Two vector instructions in one, which read before either writes.
Action bindDual(Statement &first, Statement &second, const Kernel &kernel);

} // namespace bcresolve::emulator
