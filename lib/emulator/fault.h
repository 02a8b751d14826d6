// Words for faults.
#pragma once

#include "emulator/emulator.h"

namespace bcresolve::emulator {

/// Such as "0x1f".
std::string hex(uint64_t value);

/// Fills in the function and the source line of `site.offset`, as far as the file tells them.
void findSource(std::string_view codeObject, Site &site);

} // namespace bcresolve::emulator
