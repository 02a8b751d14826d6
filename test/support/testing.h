// Catch2, version 2 or 3, and the helpers that all the tests share.
#pragma once

#if BCRESOLVE_CATCH_MAJOR >= 3
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "machine.h"
#include "parts.h"
#include "process.h"
#include "scratch.h"

namespace bcresolve::test {

/// For CHECK_THAT: `text` occurs in the string.
inline auto mentions(const std::string &text) {
#if BCRESOLVE_CATCH_MAJOR >= 3
  return Catch::Matchers::ContainsSubstring(text);
#else
  return Catch::Matchers::Contains(text);
#endif
}

/// For CHECK_THAT, which unlike a test of empty() shows the string if it fails.
inline auto isEmpty() {
  return Catch::Matchers::Equals(std::string());
}

/// Checks that `text` has a message that mentions `cause`, with a next step that mentions `fix`.
void checkAdvice(const std::string &text, const std::string &cause, const std::string &fix);

/// Checks that a command ended with `status`, printed no result, and gave that advice.
void checkRefusal(const Outcome &outcome, int status, const std::string &cause,
                  const std::string &fix);

} // namespace bcresolve::test
