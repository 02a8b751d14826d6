// What clang's new offload driver, the default from clang 23, puts into a host's object or bitcode:
// a series of images, each with a table of strings that names its target.
#pragma once

#include "object/bundle.h"

namespace bcresolve {

inline constexpr llvm::StringLiteral offloadSection = ".llvm.offloading";

bool startsAsOffloadBinary(StringRef bytes);

/// Adds the images that are for an AMD GPU.
Error readOffloadBinaries(StringRef bytes, std::vector<BundleEntry> &entries);

/// What the bitcode of a host has for that section; none if `bytes` is anything else.
std::vector<std::string> offloadBinariesInBitcode(StringRef bytes);

} // namespace bcresolve
