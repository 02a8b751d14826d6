// A kernel that applies one function of ocml to a buffer of items.
#pragma once

#include "functions.h"
#include "maths_functions.h"

namespace bcresolve::sweep {

inline constexpr unsigned groupSize = 256;

struct MathsCase {
  Function declared;
  /// Null if there is no reference for it.
  const MathsFunction *function = nullptr;
  /// Of its arguments.
  Format format = doubleFormat;

  static MathsCase of(Function declared);

  /// The kernel is "k.NAME". A packed form has the item in each lane in turn.
  std::string kernel() const;
};

} // namespace bcresolve::sweep
