// The scalar functions that ocml and libm both have, each with OpenCL's limit on its error.
#pragma once

#include <climits>
#include <cmath>
#include <cstdint>
#include <vector>

namespace bcresolve::sweep {

/// One work-item's part of the buffer.
template <typename Real> struct Item {
  Real x, y, z, result, second;
  int32_t n, integer;
};

struct Exact {
  long double result;
  /// What the function stores through its pointer; NaN where nothing is promised.
  long double second = NAN;
};

/// For lgamma and the Bessel functions, whose zeros make a relative error meaningless, OpenCL has
/// no limit. Their error is counted in the last place of 1, or of the result if that is larger.
inline constexpr double noOpenClLimit = 32;

template <typename Real> struct MathsFunction {
  const char *name;
  /// The result and then each parameter: r is a real, i an integer, and a capital a pointer to one.
  const char *shape;
  /// In ULP. 0 asks for libm's very result.
  double limit;
  Exact (*reference)(const Item<Real> &);
};

#define REFERENCE(...)                                                                             \
  [](const Item<Real> &item) -> Exact {                                                            \
    [[maybe_unused]] const Real x = item.x, y = item.y, z = item.z;                                \
    [[maybe_unused]] const int n = item.n;                                                         \
    __VA_ARGS__;                                                                                   \
  }
#define ROUNDED(name, limit) {#name, "rr", limit, REFERENCE(return {name##l(x)})}
#define ROUNDED_BINARY(name, limit) {#name, "rrr", limit, REFERENCE(return {name##l(x, y)})}
#define EXACT(name, shape, ...)                                                                    \
  {#name, shape, 0, REFERENCE(return {static_cast<long double>(std::name(__VA_ARGS__))})}

template <typename Real> std::vector<MathsFunction<Real>> roundedFunctions() {
  return {
      ROUNDED(acos, 4),
      ROUNDED(acosh, 4),
      ROUNDED(asin, 4),
      ROUNDED(asinh, 4),
      ROUNDED(atan, 5),
      ROUNDED(atanh, 5),
      ROUNDED(cbrt, 2),
      ROUNDED(cos, 4),
      ROUNDED(cosh, 4),
      ROUNDED(erf, 16),
      ROUNDED(erfc, 16),
      ROUNDED(exp, 3),
      ROUNDED(exp10, 3),
      ROUNDED(exp2, 3),
      ROUNDED(expm1, 3),
      ROUNDED(log, 3),
      ROUNDED(log10, 3),
      ROUNDED(log1p, 2),
      ROUNDED(log2, 3),
      ROUNDED(sin, 4),
      ROUNDED(sinh, 4),
      ROUNDED(tan, 5),
      ROUNDED(tanh, 5),
      ROUNDED(tgamma, 16),
      ROUNDED_BINARY(atan2, 6),
      ROUNDED_BINARY(hypot, 4),
      ROUNDED_BINARY(pow, 16),
      ROUNDED(j0, noOpenClLimit),
      ROUNDED(j1, noOpenClLimit),
      ROUNDED(y0, noOpenClLimit),
      ROUNDED(y1, noOpenClLimit),
      {"lgamma", "rr", noOpenClLimit, REFERENCE(int sign = 0; return {lgammal_r(x, &sign)})},
      {"lgamma_r", "rrI", noOpenClLimit,
       REFERENCE(int sign = 0; const long double value = lgammal_r(x, &sign);
                 return {value, std::isfinite(value) ? static_cast<long double>(sign) : NAN})},
      {"sincos", "rrR", 4, REFERENCE(return {sinl(x), cosl(x)})},
  };
}

template <typename Real> std::vector<MathsFunction<Real>> exactFunctions() {
  return {
      EXACT(ceil, "rr", x),
      EXACT(copysign, "rrr", x, y),
      EXACT(fabs, "rr", x),
      EXACT(fdim, "rrr", x, y),
      EXACT(floor, "rr", x),
      EXACT(fma, "rrrr", x, y, z),
      EXACT(fmax, "rrr", x, y),
      EXACT(fmin, "rrr", x, y),
      EXACT(fmod, "rrr", x, y),
      EXACT(fpclassify, "ir", x),
      EXACT(isfinite, "ir", x),
      EXACT(isinf, "ir", x),
      EXACT(isnan, "ir", x),
      EXACT(isnormal, "ir", x),
      EXACT(ldexp, "rri", x, n),
      EXACT(logb, "rr", x),
      EXACT(nearbyint, "rr", x),
      EXACT(nextafter, "rrr", x, y),
      EXACT(remainder, "rrr", x, y),
      EXACT(rint, "rr", x),
      EXACT(round, "rr", x),
      EXACT(scalbn, "rri", x, n),
      EXACT(signbit, "ir", x),
      EXACT(sqrt, "rr", x),
      EXACT(trunc, "rr", x),
      {"maxmag", "rrr", 0, REFERENCE(return {fmaxmagl(x, y)})},
      {"minmag", "rrr", 0, REFERENCE(return {fminmagl(x, y)})},
      {"scalb", "rrr", 0, REFERENCE(return {static_cast<Real>(scalbl(x, y))})},
      // The value for a NaN is the implementation's choice.
      {"ilogb", "ir", 0,
       REFERENCE(return {static_cast<long double>(std::isnan(x) ? INT_MAX : std::ilogb(x))})},
      {"frexp", "rrI", 0,
       REFERENCE(int exponent = 0; const Real fraction = std::frexp(x, &exponent);
                 return {fraction, static_cast<long double>(exponent)})},
      {"modf", "rrR", 0,
       REFERENCE(Real whole = 0; const Real fraction = std::modf(x, &whole);
                 return {fraction, whole})},
      // libm gives only three bits of the quotient.
      {"remquo", "rrrI", 0,
       REFERENCE(int quotient = 0; const Real rest = std::remquo(x, y, &quotient);
                 return {rest, std::isnan(rest) ? NAN : static_cast<long double>(quotient % 8)})},
  };
}

#undef REFERENCE
#undef ROUNDED
#undef ROUNDED_BINARY
#undef EXACT

} // namespace bcresolve::sweep
