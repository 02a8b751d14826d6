// From the parts' objects to one code object.
#pragma once

#include "protocol/messages.h"

namespace bcresolve::worker {

Expected<Generated> join(const JoinRequest &request);

} // namespace bcresolve::worker
