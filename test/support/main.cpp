#define CATCH_CONFIG_RUNNER
#include "testing.h"

#include <cstdlib>
#include <iostream>

namespace {

/// CTest's SKIP_RETURN_CODE.
constexpr int skippedStatus = 77;
bool anySkipped = false, isSkipping = false, anyFailed = false;

/// Catch2 counts a skip from inside an assertion as a failure, so its own total cannot be used.
struct FailureListener final : Catch::TestEventListenerBase {
  using TestEventListenerBase::TestEventListenerBase;
  void sectionStarting(const Catch::SectionInfo &section) override {
    TestEventListenerBase::sectionStarting(section);
    isSkipping = false;
  }
  bool assertionEnded(const Catch::AssertionStats &assertion) override {
    anyFailed |= !isSkipping && !assertion.assertionResult.isOk();
    return true;
  }
};
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the only way to register one.
CATCH_REGISTER_LISTENER(FailureListener)

} // namespace

void bcresolve::test::skipForLackOf(const std::string &part) {
  const char *ci = std::getenv("CI");
  if (ci && *ci)
    FAIL("in CI a skip is a failure, and this test needs " << part);
  std::cout << "Skipped: this test needs " << part << '\n';
  anySkipped = isSkipping = true;
  // Ends the test without recording a failure; Catch2 has no SKIP before version 3.3.
  throw Catch::TestFailureException();
}

int main(int argc, char **argv) try {
  const bool wasSound = Catch::Session().run(argc, argv) == 0;
  return anySkipped && !anyFailed ? skippedStatus : !wasSound;
} catch (const std::exception &exception) {
  std::cerr << exception.what() << '\n';
  return 1;
}
