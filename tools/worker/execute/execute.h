// Runs kernels on the emulator, in place of a GPU and its runtime.
#pragma once

#include "os/records.h"

namespace bcresolve::worker {

/// launch/launch_protocol.h describes the request and the reply.
void execute(const Records &request);

} // namespace bcresolve::worker
