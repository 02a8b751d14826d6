// The calls to ocml that a quick compile may leave as calls, to code that is compiled only once.
#pragma once

#include "support/text.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// Before the link: whether the libraries would use something of the module's in place of their
/// own, so that their functions are not the usual ones.
bool overridesLibraries(const llvm::Module &module);

/// After it: the functions that the module's own code may call in that way, each once.
std::vector<std::string> libraryCallees(llvm::Module &module);

/// Points those calls of `names` at declarations.
void makeExternal(llvm::Module &module, ArrayRef<std::string> names);

} // namespace bcresolve::worker
