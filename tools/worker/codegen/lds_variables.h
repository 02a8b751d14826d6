#pragma once

#include "support/diagnostic.h"

#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// By kernel, a note for each of its largest variables in LDS. The back end joins them into one
/// before it finds that there is too much, so they must be listed beforehand. Empty for a module
/// whose variables fit any chip.
std::map<std::string, std::vector<Note>> listLdsVariables(const llvm::Module &module);

} // namespace bcresolve::worker
