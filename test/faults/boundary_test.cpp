// What the C API's guard makes of failures that no known input causes.
#include "testing.h"

#include "capi/handles.h"
#include "support/file_being_read.h"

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
}

TEST_CASE("a host can ask which file is being read") {
  size_t size = 1;
  CHECK(bcr_file_being_read(&size) == nullptr);
  const FileBeingRead file("/r/oclc_daz_opt_on.bc", 7);
  CHECK(std::string(bcr_file_being_read(&size)) == "/r/oclc_daz_opt_on.bc");
  CHECK(size == 7);
}

} // namespace bcresolve::test
