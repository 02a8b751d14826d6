// What in a module has stopped the back end, whose own messages seldom say.
#pragma once

#include <optional>
#include <string>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace bcresolve::worker {

struct Cause {
  /// One of those in back_end_errors.cpp.
  const char *code;
  /// A type, an intrinsic or a variable.
  std::string subject;
  /// Empty for a variable.
  std::string function = {};
};

/// Looks only at `function`, unless that is null.
std::optional<Cause> findCause(const llvm::Module &module, const llvm::Function *function);

} // namespace bcresolve::worker
