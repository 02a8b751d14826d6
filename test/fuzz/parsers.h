// Each parser that this project wrote, with what must hold for any bytes that it is given. The
// fuzzers and the seeded tests share these.
#pragma once

#include "support/text.h"

namespace bcresolve::fuzz {

struct Parser {
  const char *name;
  /// Gives the property that `input` breaks, or null.
  const char *(*check)(StringRef input);
  /// Inputs to start from.
  std::vector<std::string> seeds;
};

const std::vector<Parser> &parsers();

} // namespace bcresolve::fuzz
