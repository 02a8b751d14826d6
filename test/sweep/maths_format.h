// The floating-point formats of ocml, and one work-item's inputs and results.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace bcresolve::sweep {

/// A double holds every value of each format, so the kernels convert on the way in and out.
struct Item {
  double x, y, z, result, second;
  int32_t n, integer;
};
inline constexpr const char *itemType = "{ double, double, double, double, double, i32, i32 }";

struct Format {
  /// As in IR, in ocml's names and in C's.
  const char *type, *suffix, *libmSuffix;
  int digits;
  /// Of the largest number; that of the least normal one is 1 less this.
  int maxExponent;

  bool isHalf() const { return digits == 11; }
  long double leastNormal() const { return std::ldexp(1.0L, 1 - maxExponent); }
  long double largest() const { return std::ldexp(2 - ulpAt(1), maxExponent); }

  long double ulpAt(long double size) const {
    return std::ldexp(1.0L, std::ilogb(std::max(std::fabs(size), leastNormal())) - digits + 1);
  }

  long double rounded(long double value) const {
    if (!std::isfinite(value))
      return value;
    value = std::nearbyint(value / ulpAt(value)) * ulpAt(value);
    return std::fabs(value) > largest() ? value * INFINITY : value;
  }

  /// The neighbour of `value` on the side of `direction`.
  long double next(long double value, long double direction) const {
    if (std::isnan(value) || std::isnan(direction) || value == direction)
      return std::isnan(value) ? value : direction;
    if (std::isinf(value))
      return std::copysign(largest(), value);
    const long double step = ulpAt(std::nextafter(value, direction));
    const long double moved = rounded(direction > value ? value + step : value - step);
    return moved == 0 ? std::copysign(0.0L, value) : moved;
  }
};

inline constexpr Format halfFormat{"half", "f16", "f16", 11, 15},
    singleFormat{"float", "f32", "f", 24, 127}, doubleFormat{"double", "f64", "", 53, 1023};

} // namespace bcresolve::sweep
