// What each function of ocml should give, by glibc in long double, and the limit on its error.
#pragma once

#include "maths_format.h"

#include <functional>
#include <string>
#include <vector>

namespace bcresolve::sweep {

struct Exact {
  long double result;
  /// What it stores through its pointer, or an imaginary part. For an integer, NaN promises
  /// nothing.
  long double second = NAN;
  /// The error is counted in the last place of this, where that is larger than the result.
  long double scale = 0;
  bool isPromised = true;
};

struct MathsFunction {
  std::string name;
  /// The result and then each parameter: r is a real, i an integer, b a truth value, c a complex
  /// number, and a capital a pointer to one.
  std::string shape;
  /// In ULP, for f32 and f64. OpenCL's, where it has one.
  double limit;
  std::function<Exact(const Item &, const Format &)> reference;
};

const std::vector<MathsFunction> &mathsFunctions();

/// In words, how `item` is wrong; empty if it is within the limit.
std::string faultIn(const Item &item, const MathsFunction &function, const Format &format);

} // namespace bcresolve::sweep
