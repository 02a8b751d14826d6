// From ROCm 7's wheels on, a library's GPU code may be in archives beside it. A section of the
// library names them, in MessagePack.
#pragma once

#include "support/diagnostic.h"

namespace bcresolve {

inline constexpr llvm::StringLiteral kpackSection = ".rocm_kpack_ref";
/// In a path, it stands for the chip.
inline constexpr llvm::StringLiteral kpackPlaceholder = "@GFXARCH@";

/// Relative to the library's folder. Never empty.
Expected<std::vector<std::string>> readKpackPaths(StringRef section);

} // namespace bcresolve
