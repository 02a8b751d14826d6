// What is done to clang's module before it goes to the link.
#pragma once

#include "protocol/source_messages.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::source {

/// Source that has each of the name expressions instantiated, and tells `finishModule` its symbol.
std::string referToNames(ArrayRef<std::string> names);

/// Sets the bitcode and the symbols of `result`.
void finishModule(llvm::Module &module, const Input &file, CompiledSource &result);

} // namespace bcresolve::source
