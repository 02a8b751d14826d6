// Settings that LLVM has only as options of its command line.
#pragma once

#include <llvm/Support/CommandLine.h>

namespace bcresolve::worker {

/// Gives an option a value for as long as this lives. None could be set once and for all, since lld
/// resets every option when it links.
class LlvmOption {
public:
  LlvmOption(llvm::StringRef name, llvm::StringRef value)
      : option_(*llvm::cl::getRegisteredOptions().lookup(name)) {
    option_.addOccurrence(0, name, value);
  }
  LlvmOption(const LlvmOption &) = delete;
  LlvmOption &operator=(const LlvmOption &) = delete;
  ~LlvmOption() { option_.reset(); }

private:
  llvm::cl::Option &option_;
};

} // namespace bcresolve::worker
