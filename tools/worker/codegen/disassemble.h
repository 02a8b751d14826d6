#pragma once

#include "protocol/messages.h"

namespace bcresolve::worker {

/// Each function's name, and then a line for each instruction, with its address.
Expected<std::string> disassemble(const DisassembleRequest &request);

} // namespace bcresolve::worker
