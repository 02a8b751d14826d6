// What the C API's guard makes of failures that no known input causes.
#include "testing.h"

#include "capi/handles.h"
#include "support/reading_note.h"

#include <llvm/Support/ErrorHandling.h>

namespace bcresolve::test {
namespace {

std::string outcomeOf(void (*failure)()) {
  bcr_error *error = guard([&](Journal &) {
    failure();
    return Error::success();
  });
  REQUIRE(error);
  std::string text =
      compose("{0}: {1}", errorCodeName(bcr_error_get_code(error)), bcr_error_text(error));
  bcr_error_destroy(error);
  return text;
}

} // namespace

TEST_CASE("an exception, or a fatal error of the library's LLVM, becomes an error") {
  checkAdvice(outcomeOf([] { throw std::length_error("too long"); }), "internal: too long",
              "report");
  checkAdvice(outcomeOf([] { llvm::report_bad_alloc_error("no room"); }), "out-of-memory", "free");
  checkAdvice(outcomeOf([] { llvm::report_fatal_error("lost"); }), "internal: lost", "report");
  checkAdvice(outcomeOf([] {
                const ReadingNote note("/r/ocml.bc", 1);
                llvm::report_fatal_error("lost");
              }),
              "damaged-library: cannot use /r/ocml.bc: lost", "reinstall");
  CHECK(bcr_file_being_read(nullptr) == nullptr);
}

} // namespace bcresolve::test
