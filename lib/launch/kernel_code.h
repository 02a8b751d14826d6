// Finds a kernel in a code object or a bundle.
#pragma once

#include "object/code_object.h"
#include "protocol/job.h"

namespace bcresolve {

/// A code object that can be loaded, and one of its kernels.
struct KernelCode {
  std::shared_ptr<const std::string> bytes;
  CodeObjectFacts object;
  KernelFacts kernel;
};

/// One for each code object of `file` that has the kernel, in the file's order; never none. A C++
/// kernel may be named without its parameters, unless it is overloaded.
Expected<std::vector<KernelCode>> findKernel(const Input &file, StringRef name);

/// The types of a C++ function's parameters; none if `symbol` is not mangled.
std::vector<std::string> parameterTypesOf(const std::string &symbol);

} // namespace bcresolve
