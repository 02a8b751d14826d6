#pragma once

#include <string>
#include <vector>

namespace llvm {
class GlobalValue;
} // namespace llvm

/// The lines of IR that `root` reaches, in a form that does not depend on the order or the names
/// that a linker happened to give things. It rearranges the module to get there.
std::vector<std::string> canonicalText(llvm::GlobalValue &root);
