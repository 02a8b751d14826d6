// The names that GPUs are sold under.
#pragma once

#include "support/text.h"

namespace bcresolve {

/// Takes "MI300X", "rx7900xtx" or "AMD Radeon RX 7900 XTX". Empty if it is not known.
StringRef processorOfProduct(StringRef name);

std::vector<std::string> productsWith(StringRef processor);

/// Up to three that `name` may be meant for, each with its processor: "MI300X (gfx942)".
std::vector<std::string> nearestProducts(StringRef name);

} // namespace bcresolve
