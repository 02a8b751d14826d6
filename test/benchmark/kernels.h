// The kernels that the benchmark links.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace bcresolve::benchmark {

struct KernelShape {
  /// Functions of one f32 or f64 argument, such as "__ocml_sin_f32".
  std::vector<std::string> functions;
  bool callsOckl = false;
};

/// Always the same: each calls one to four of 32 ocml functions, and every other one calls ockl
/// too.
std::vector<KernelShape> kernelStream(size_t count);

/// The first `count` of 106 f32 and f64 functions of one argument that every ROCm has.
KernelShape kernelCalling(size_t count);

/// The kernel `k` applies function N to the 8-byte slot N x 1024 + its work-item's id, in place.
std::unique_ptr<llvm::Module> buildKernel(const KernelShape &shape, llvm::LLVMContext &context);

} // namespace bcresolve::benchmark
