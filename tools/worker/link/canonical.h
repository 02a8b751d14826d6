// Takes out of a part what does not change its code, so that its bitcode can be its key.
#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Gives the names that placeholders now stand for.
std::vector<std::string> makeCanonical(llvm::Module &part);

} // namespace bcresolve::worker
