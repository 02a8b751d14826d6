// What to tell the user about a symbol that neither the module nor the device libraries define.
#pragma once

#include "support/text.h"

namespace bcresolve {

/// A C++ name as its source has it, with the symbol in brackets; any other name as it is.
std::string readableName(StringRef symbol);

/// The next step for a symbol that nothing defines.
std::string adviceForForeignSymbol(StringRef name);

/// The next step for a function that the device libraries once had; nothing for any other name.
std::optional<std::string> adviceForRetiredFunction(StringRef name);

/// For an intrinsic that this LLVM lacks, or knows with another type.
std::string adviceForLaterIntrinsic();

} // namespace bcresolve
