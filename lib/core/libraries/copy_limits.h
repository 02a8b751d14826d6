// What the copier in link/ can rebuild in another context. All else is refused before a link
// starts, so that nothing unknown can become zero, null or nothing on the way.
#pragma once

#include <string>

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace bcresolve {

/// Completes "it ..."; empty if `definition` can be copied whole, apart from debug information.
std::string whyNotCopyable(llvm::GlobalValue &definition);

} // namespace bcresolve
