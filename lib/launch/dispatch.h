// Checks a launch against its kernel's metadata, and lays out the kernel's arguments.
#pragma once

#include "launch/buffers.h"

namespace bcresolve {

/// How many arguments the caller gives.
size_t explicitArgumentCount(const KernelFacts &kernel);

/// The sizes of the grid and of a group, and the number of arguments.
Error checkShape(const KernelFacts &kernel, const Launch &launch);

/// A dispatch as launch_protocol.h has it, for a launch that has passed `checkShape`.
Expected<std::string> encodeDispatch(const KernelFacts &kernel, StringRef processor,
                                     const Launch &launch, const BufferCopies &buffers);

} // namespace bcresolve
