// The reply to the request in hand. It is the process's, so that a crash can still send it.
#pragma once

#include "protocol/child_messages.h"
#include "protocol/messages.h"

#include <llvm/ADT/Twine.h>

#include <chrono>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::worker {

/// The host's. They are set once, before the first request.
Options &hostOptions();

Report &report();

/// Sends the report and `result`, which is encoded, and starts a new report.
void sendReply(child_fate fate, StringRef result = {"", 1});

/// Replies with `error` and ends the worker, whose LLVM may be left half way.
[[noreturn]] void endWith(Diagnostic error, child_fate fate = CHILD_ENDS);

/// For what only a fault of ours or of LLVM's can cause.
[[noreturn]] void abandon(const llvm::Twine &message);

template <typename T> T orAbandon(Expected<T> value, const llvm::Twine &context) {
  if (!value)
    abandon(context + ": " + llvm::toString(value.takeError()));
  return std::move(*value);
}

/// Reports the time of one step after another.
class Stopwatch {
public:
  void lap(const char *step);

private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Reports the module's text, if the host wants that.
void saveTemporary(const char *name, const llvm::Module &module);

} // namespace bcresolve::worker
