#define CATCH_CONFIG_RUNNER
#include "testing.h"

#include <cstdlib>
#include <iostream>

namespace {

/// CTest's SKIP_RETURN_CODE.
constexpr int skippedStatus = 77;
bool anySkipped = false;

} // namespace

void bcresolve::test::skipForLackOf(const std::string &part) {
  const char *ci = std::getenv("CI");
  if (ci && *ci)
    FAIL("in CI a skip is a failure, and this test needs " << part);
  std::cout << "Skipped: this test needs " << part << '\n';
  anySkipped = true;
  // Ends the test without recording a failure; Catch2 has no SKIP before version 3.3.
  throw Catch::TestFailureException();
}

int main(int argc, char **argv) try {
  const bool anyFailed = Catch::Session().run(argc, argv) != 0;
  // Catch2 counts a skip from inside an assertion as a failure. CI has no skips to hide one behind.
  return anySkipped ? skippedStatus : anyFailed;
} catch (const std::exception &exception) {
  std::cerr << exception.what() << '\n';
  return 1;
}
