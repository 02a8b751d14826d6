// Turns what the worker found into errors and warnings with a next step.
#pragma once

#include "driver/inputs.h"

namespace bcresolve {

Error checkBackEndKnows(const Settings &settings);

/// Fails unless `reply` has the record `product` and no fault.
Error checkWorkersReply(const Records &reply, StringRef product, const Program &program,
                        const Plan &plan, Warnings &warnings);

} // namespace bcresolve
