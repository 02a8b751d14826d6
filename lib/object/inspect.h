// Checks a code object against what it was meant to be.
#pragma once

#include "object/code_object.h"
#include "target/target_id.h"

#include <map>

namespace bcresolve {

struct Expectation {
  TargetId target;
  /// Those that the libraries were linked for.
  unsigned isaNumber = 0, codeObjectVersion = 0;
  /// The wave size of each, by its descriptor's name.
  std::map<std::string, unsigned> kernels = {};
  /// False if it is made of objects alone, which may suit more than their target.
  bool hasIr = true;
};

/// Reads `bytes`, and fails on an undefined symbol, a missing kernel, an argument outside its
/// segment, or an ISA, wave size or version that is not the one expected.
Expected<CodeObjectFacts> inspectCodeObject(StringRef bytes, const Expectation &expected);

} // namespace bcresolve
