// Where a call enters: its arguments are checked, and no failure gets out except as an error.
#include "capi/handles.h"
#include "support/file_being_read.h"
#include "support/fork_lock.h"

#include <llvm/Support/ErrorHandling.h>

#include <pthread.h>
#include <stdexcept>

using namespace bcresolve;

namespace {

/// Made at load, because there may be no memory for it when it is needed.
bcr_error outOfMemory({BCR_ERROR_OUT_OF_MEMORY, "out of memory", "free some, and try again"}, {});

/// Unhandled, LLVM would print and end the process. No IR is read here, so an exception passes only
/// through its containers. The handler is that of the library's own hidden LLVM.
[[maybe_unused]] const bool llvmThrows = [] {
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { throw std::bad_alloc(); });
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { throw std::runtime_error(reason); });
  return true;
}();

/// Cancelling a thread unwinds it, which would end the host at a noexcept function.
class CancellationHold {
public:
  CancellationHold() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~CancellationHold() { pthread_setcancelstate(before_, nullptr); }

private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

} // namespace

namespace bcresolve {

bool runSafely(llvm::function_ref<void()> body) noexcept {
  const CancellationHold hold;
  const ForkLock forkLock;
  try {
    body();
    return true;
  } catch (const std::exception &) {
    return false;
  }
}

Error invalidArgument(std::string message, std::string fix) {
  return fail(BCR_ERROR_INVALID_ARGUMENT, std::move(message), std::move(fix));
}

Error requireArguments(std::initializer_list<std::pair<const char *, const void *>> arguments) {
  for (const auto &[name, pointer] : arguments)
    if (!pointer)
      return invalidArgument(compose("the argument '{0}' is NULL", name));
  return Error::success();
}

Expected<StringRef> targetArgument(const char *target) {
  if (target && *target == '\0')
    return parseTargetId("").takeError();
  return target ? StringRef(target) : StringRef();
}

bcr_error *guard(llvm::function_ref<Error(Journal &)> body) noexcept {
  const CancellationHold hold;
  const ForkLock forkLock;
  // A thread's first use may allocate, which must not be left to a signal handler.
  FileBeingRead::current();
  try {
    try {
      Journal journal;
      Error error = body(journal);
      return error ? new bcr_error(takeDiagnostic(std::move(error)), std::move(journal)) : nullptr;
    } catch (const std::bad_alloc &) {
      throw;
    } catch (const std::exception &exception) {
      return new bcr_error(takeDiagnostic(llvm::createStringError(exception.what())), {});
    }
  } catch (const std::exception &) {
    return &outOfMemory;
  }
}

} // namespace bcresolve

void bcr_error_destroy(bcr_error *error) {
  if (error != &outOfMemory)
    delete error;
}

const char *bcr_file_being_read(size_t *size) {
  const FileBeingRead *note = FileBeingRead::current();
  if (size)
    *size = note ? note->size() : 0;
  return note ? note->file().c_str() : nullptr;
}
