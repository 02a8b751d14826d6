// Errors, reports, and the boundary that no exception crosses.
#include "capi/handles.h"
#include "plan/explain.h"
#include "support/reading_note.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/ErrorHandling.h>

#include <pthread.h>

using namespace bcresolve;

namespace {

/// Made at load, because there may be no memory for it when it is needed.
bcr_error outOfMemory({BCR_ERROR_OUT_OF_MEMORY, "out of memory", "free some, and try again"}, {});

struct FatalLlvmError {
  Diagnostic diagnostic;
};

[[noreturn]] void throwFatalError(void * /*data*/, const char *reason, bool /*wantsCrashReport*/) {
  const ReadingNote *note = ReadingNote::current();
  if (!note)
    throw FatalLlvmError{takeDiagnostic(llvm::createStringError(reason))};
  throw FatalLlvmError{{note->code(), compose("cannot use {0}: {1}", note->file(), reason),
                        "it is probably damaged: make it again, or reinstall its package"}};
}

/// Unhandled, these print and end the process. The handlers are those of the library's own hidden
/// LLVM, so a host's LLVM does not see them.
[[maybe_unused]] const bool llvmThrows = [] {
  llvm::install_fatal_error_handler(throwFatalError);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { throw std::bad_alloc(); });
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

const char *LazyText::get(llvm::function_ref<std::string()> make) const noexcept {
  const CancellationHold hold;
  try {
    const std::lock_guard lock(mutex_);
    if (!text_)
      text_ = make();
    return text_->c_str();
  } catch (const std::exception &) {
    return nullptr;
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
  try {
    try {
      Journal journal;
      Error error = body(journal);
      return error ? new bcr_error(takeDiagnostic(std::move(error)), std::move(journal)) : nullptr;
    } catch (const FatalLlvmError &fatal) {
      return new bcr_error(fatal.diagnostic, {});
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

bcr_report::bcr_report(Journal journal, const Plan *plan, std::function<JsonObject()> json)
    : journal(std::move(journal)), plan(plan), makeJson(std::move(json)) {
  for (const Diagnostic &warning : this->journal.warnings)
    warnings.push_back(warning.render());
}

bcr_error::bcr_error(Diagnostic diagnostic, Journal journal)
    : diagnostic(std::move(diagnostic)), text(this->diagnostic.render()),
      report(std::move(journal), nullptr, [this] { return errorJson(this->diagnostic); }) {}

const char *bcr_version() {
  return BCRESOLVE_VERSION;
}

unsigned bcr_llvm_major() {
  return LLVM_VERSION_MAJOR;
}

bcr_error_code bcr_error_get_code(const bcr_error *error) {
  return error ? error->diagnostic.code : BCR_OK;
}

const char *bcr_error_message(const bcr_error *error) {
  return error ? error->diagnostic.message.c_str() : nullptr;
}

const char *bcr_error_fix(const bcr_error *error) {
  return error ? error->diagnostic.fix.c_str() : nullptr;
}

const char *bcr_error_text(const bcr_error *error) {
  return error ? error->text.c_str() : nullptr;
}

const bcr_report *bcr_error_report(const bcr_error *error) {
  return error ? &error->report : nullptr;
}

void bcr_error_destroy(bcr_error *error) {
  if (error != &outOfMemory)
    delete error;
}

const char *bcr_file_being_read(size_t *size) {
  const ReadingNote *note = ReadingNote::current();
  if (size)
    *size = note ? note->size() : 0;
  return note ? note->file().c_str() : nullptr;
}

size_t bcr_report_warning_count(const bcr_report *report) {
  return report ? report->warnings.size() : 0;
}

const char *bcr_report_warning(const bcr_report *report, size_t index) {
  return index < bcr_report_warning_count(report) ? report->warnings[index].c_str() : nullptr;
}

const char *bcr_report_explanation(const bcr_report *report) {
  if (!report)
    return nullptr;
  return report->explanation.get([&] { return explain(report->journal.trace, report->plan); });
}

const char *bcr_report_json(const bcr_report *report) {
  if (!report)
    return nullptr;
  return report->json.get([&] { return finishJson(report->makeJson(), report->journal); });
}
