#pragma once

#include "checks/verdict.h"
#include "target/machine.h"

namespace bcresolve {

/// Whether this process may open the driver's device and the render nodes of `gpus`, and if not,
/// why.
Check checkDeviceAccess(const System &system, ArrayRef<Gpu> gpus);

} // namespace bcresolve
