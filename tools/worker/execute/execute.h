// Runs kernels on the emulator, in place of a GPU and its runtime.
#pragma once

#include "protocol/messages.h"

namespace bcresolve::worker {

Executed execute(const ExecuteRequest &request);

} // namespace bcresolve::worker
