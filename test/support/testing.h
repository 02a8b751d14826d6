// Catch2, version 2 or 3, and the helpers that all the tests share.
#pragma once

#if BCRESOLVE_CATCH_MAJOR >= 3
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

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

} // namespace bcresolve::test
