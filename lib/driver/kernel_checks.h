// The last check of a code object, whichever way it was made: whether each kernel can run.
#pragma once

#include "object/code_object.h"
#include "os/records.h"
#include "target/processor.h"

namespace bcresolve {

/// From the text of a worker's "registers" or "reaches".
Registers parseRegisters(const std::string &text);

/// Fails unless each kernel has a body, declares the registers that the worker's `reply` says it
/// reaches, and leaves room for a group of the size that it states.
Error checkKernels(const CodeObjectFacts &object, const Records &reply, const Processor &processor);

} // namespace bcresolve
