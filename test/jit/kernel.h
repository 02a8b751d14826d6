#pragma once

#include "testing.h"

#include <bcresolve/llvm.h>
#include <llvm/IR/Module.h>

namespace bcresolve::test {

/// A module in a context of its own, as a JIT would have it.
class Kernel {
public:
  explicit Kernel(const std::string &ir);

  static Kernel fromInput(const std::string &name) { return Kernel(readFile(input(name))); }

  llvm::Module &operator*() const { return *module_; }
  llvm::Module *operator->() const { return module_.get(); }

  std::string text() const;

  /// Requires that the link succeeds, and that LLVM's verifier accepts the result.
  LinkResult link(const DeviceLibraryLinker &linker, const char *target) const;

  /// Requires that the link fails with `code` and leaves the module as it was. Gives the message.
  std::string refusal(const DeviceLibraryLinker &linker, const char *target,
                      bcr_error_code code) const;

private:
  std::unique_ptr<llvm::LLVMContext> context_ = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module_;
};

/// Options that see one bitcode folder and nothing of the environment.
LinkOptions optionsFor(const std::string &folder);

/// A kernel `k` that stores the result of `call`, such as "float @__ocml_sin_f32(float 1.0)".
std::string kernelWithCall(const std::string &declarations, const std::string &call);

} // namespace bcresolve::test
