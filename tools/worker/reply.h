// The child protocol's replies, for LLVM's strings and errors.
#ifndef BCRESOLVE_WORKER_REPLY_H
#define BCRESOLVE_WORKER_REPLY_H

#include "os/protocol.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

namespace bcresolve::worker {

/// The record is held until the reply ends. Each write wakes the host, and on a virtual machine
/// that can cost a fiftieth of a quick compile.
void reply(const char *name, llvm::StringRef bytes);

/// Needs no memory.
void sendHeldRecords();

[[noreturn]] inline void finish() {
  sendHeldRecords();
  child_finish();
}

[[noreturn]] inline void fail(const llvm::Twine &message) {
  reply("error", message.str());
  finish();
}

inline void orFail(llvm::Error error, const llvm::Twine &context) {
  if (error)
    fail(context + ": " + llvm::toString(std::move(error)));
}

template <typename T> T orFail(llvm::Expected<T> value, const llvm::Twine &context) {
  orFail(value.takeError(), context);
  return std::move(*value);
}

} // namespace bcresolve::worker

#endif
