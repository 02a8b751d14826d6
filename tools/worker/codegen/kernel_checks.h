// The last check of a kernel's machine code, whichever way it was made.
#pragma once

#include "object/code_object.h"
#include "target/processor.h"

#include <map>

namespace bcresolve::worker {

/// Fails unless each kernel has a body, declares the registers that it has `reached`, by its name,
/// and leaves room for a group of the size that it states.
Error checkKernels(const CodeObjectFacts &object, const std::map<std::string, Registers> &reached);

} // namespace bcresolve::worker
