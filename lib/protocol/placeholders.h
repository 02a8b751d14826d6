// In a part, the names of the kernels and of what is private are placeholders. Parts that differ
// only in those are then the same part, and the names are put back into its code and its messages.
#pragma once

#include "support/diagnostic.h"

namespace bcresolve {

inline constexpr llvm::StringLiteral placeholderPrefix = "__bcr_";

std::string placeholder(size_t index);

/// `text`, with `names[index]` for each placeholder.
std::string restoreNames(StringRef text, ArrayRef<std::string> names);

/// The same in every text of it, with C++ names made readable.
Diagnostic restoreNames(Diagnostic diagnostic, ArrayRef<std::string> names);

} // namespace bcresolve
