#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace bcresolve {

/// How far `got` is from `exact`, in units in the last place of a Real the size of `exact`.
/// Infinite where one is a NaN or an infinity, or `exact` is zero, and the other is not the same.
template <typename Real> double ulpError(Real got, long double exact) {
  using Limits = std::numeric_limits<Real>;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto rounded = static_cast<Real>(exact);
  if (std::isnan(rounded) || std::isnan(got))
    return std::isnan(rounded) == std::isnan(got) ? 0 : infinity;
  if (std::isinf(rounded) || std::isinf(got) || exact == 0)
    return got == rounded ? 0 : infinity;
  const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return static_cast<double>(std::fabs(got - exact) / std::ldexp(1.0L, exponent - Limits::digits));
}

} // namespace bcresolve
