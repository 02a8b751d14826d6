#include "maths_functions.h"

#include "support/text.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/Support/Format.h>

#include <climits>
#include <complex>

namespace bcresolve::sweep {
namespace {

using Real = long double;
using Complex = std::complex<Real>;

constexpr double correctlyRounded = 0.5;
/// For lgamma and the Bessel functions, whose zeros make a relative error meaningless.
constexpr double noOpenClLimit = 32;
const Exact notPromised{NAN, NAN, 0, false};

Real sinPi(Real x) {
  const Real rest = std::remainder(x, 2.0L);
  if (rest == std::trunc(rest))
    return std::copysign(0.0L, x);
  return std::sin(M_PIl * (std::fabs(rest) > 0.5L ? std::copysign(1.0L, rest) - rest : rest));
}

Real cosPi(Real x) {
  return sinPi(0.5L - std::fabs(std::remainder(x, 2.0L)));
}

/// The t at which erf(t) is `x` and erfc(t) is `rest`; whichever is smaller is the exact one.
Real inverseErf(Real x, Real rest) {
  if (!(rest > 0))
    return rest == 0 ? INFINITY : NAN;
  Real t = rest < 0.5L ? std::sqrt(-std::log(rest)) : x;
  for (int step = 0; step < 12; ++step) {
    const Real slope = M_2_SQRTPIl * std::exp(-t * t);
    t += rest < 0.5L ? std::log(erfcl(t) / rest) * erfcl(t) / slope : (x - erfl(t)) / slope;
  }
  return t;
}

Real inverseErfc(Real y) {
  return y > 1 ? -inverseErf(y - 1, 2 - y) : inverseErf(1 - y, y);
}

Real scaledErfc(Real x) {
  if (!(x > 25))
    return std::exp(x * x) * erfcl(x);
  Real sum = 0, term = M_2_SQRTPIl / 2 / x;
  for (int index = 1; index < 20; ++index, term *= -(2 * index - 3) / (2 * x * x))
    sum += term;
  return sum;
}

Real besselI(int order, Real x) {
  Real term = order == 0 ? 1 : x / 2, sum = term;
  if (!(std::fabs(x) < 750))
    return term * std::fabs(x) * INFINITY;
  for (int index = 1; std::fabs(term) > std::fabs(sum) * 0x1p-70L; ++index)
    sum += term *= x * x / (4 * index * (index + order));
  return sum;
}

Real root(Real x, int n) {
  const Real size = std::pow(std::fabs(x), 1.0L / n);
  return n == 0 || (x < 0 && n % 2 == 0) ? NAN : n % 2 != 0 ? std::copysign(size, x) : size;
}

Exact whole(Real value) {
  return std::fabs(value) < 0x1p31L ? Exact{value + 0} : notPromised;
}

/// libm gives only three bits of the quotient.
Exact withQuotient(Real x, Real y) {
  int quotient = 0;
  const Real rest = std::remquo(x, y, &quotient);
  return {rest, std::isnan(rest) ? NAN : static_cast<Real>(quotient % 8)};
}

/// The product may be rounded, and a denormal flushed.
Exact productSum(Real x, Real y, Real z, const Format &format) {
  if (!(std::fabs(x * y) + std::fabs(z) < format.largest()))
    return notPromised;
  return {x * y + z, NAN, std::max(std::fabs(x * y), format.leastNormal() / format.ulpAt(1))};
}

Exact ofComplex(Complex value, const Item &item, const Format &format) {
  const bool isFinite = std::isfinite(item.x) && std::isfinite(item.y) && std::isfinite(item.z);
  if (!isFinite || !(std::abs(value) < format.largest()))
    return notPromised;
  return {value.real(), value.imag(), std::abs(value)};
}

#define REFERENCE(...)                                                                             \
  [](const Item &item, [[maybe_unused]] const Format &format) -> Exact {                           \
    [[maybe_unused]] const Real x = item.x, y = item.y, z = item.z;                                \
    [[maybe_unused]] const int n = item.n;                                                         \
    __VA_ARGS__;                                                                                   \
  }
#define VALUE(name, shape, limit, ...)                                                             \
  {name, shape, limit, REFERENCE(return {static_cast<Real>(__VA_ARGS__)})}
#define UNARY(name, limit) VALUE(#name, "rr", limit, name##l(x))
#define BINARY(name, limit) VALUE(#name, "rrr", limit, name##l(x, y))
#define BESSEL(name) {#name, "rr", noOpenClLimit, REFERENCE(return {name##l(x), NAN, 1})}
#define COMPLEX(name)                                                                              \
  {"c" #name, "cc", 16, REFERENCE(return ofComplex(std::name(Complex(x, y)), item, format))}

std::vector<MathsFunction> roundedFunctions() {
  return {
      UNARY(acos, 4),
      UNARY(acosh, 4),
      UNARY(asin, 4),
      UNARY(asinh, 4),
      UNARY(atan, 5),
      UNARY(atanh, 5),
      UNARY(cbrt, 2),
      UNARY(cos, 4),
      UNARY(cosh, 4),
      UNARY(erf, 16),
      UNARY(erfc, 16),
      UNARY(exp, 3),
      UNARY(exp10, 3),
      UNARY(exp2, 3),
      UNARY(expm1, 3),
      UNARY(log, 3),
      UNARY(log10, 3),
      UNARY(log1p, 2),
      UNARY(log2, 3),
      UNARY(sin, 4),
      UNARY(sinh, 4),
      UNARY(tan, 5),
      UNARY(tanh, 5),
      UNARY(tgamma, 16),
      BINARY(atan2, 6),
      BINARY(hypot, 4),
      BINARY(pow, 16),
      BESSEL(j0),
      BESSEL(j1),
      BESSEL(y0),
      BESSEL(y1),
      VALUE("acospi", "rr", 5, acosl(x) / M_PIl),
      VALUE("asinpi", "rr", 5, asinl(x) / M_PIl),
      VALUE("atanpi", "rr", 5, atanl(x) / M_PIl),
      VALUE("atan2pi", "rrr", 6, atan2l(x, y) / M_PIl),
      VALUE("sinpi", "rr", 4, sinPi(x)),
      VALUE("cospi", "rr", 4, cosPi(x)),
      VALUE("tanpi", "rr", 6, sinPi(x) / cosPi(x)),
      VALUE("rsqrt", "rr", 2, 1 / sqrtl(x)),
      VALUE("pown", "rri", 16, powl(x, n)),
      VALUE("powi", "rri", 16, powl(x, n)),
      VALUE("powr", "rrr", 16, std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y)),
      VALUE("rootn", "rri", 16, root(x, n)),
      {"lgamma", "rr", noOpenClLimit,
       REFERENCE(int sign = 0; return {lgammal_r(x, &sign), NAN, 1})},
      {"lgamma_r", "rrI", noOpenClLimit,
       REFERENCE(int sign = 0; const Real value = lgammal_r(x, &sign);
                 return {value, std::isfinite(value) ? static_cast<Real>(sign) : NAN, 1})},
      {"sincos", "rrR", 4, REFERENCE(return {sinl(x), cosl(x)})},
      {"sincospi", "rrR", 4, REFERENCE(return {sinPi(x), cosPi(x)})},
  };
}

/// OpenCL has none of these, so each has the limit of its nearest kin.
std::vector<MathsFunction> furtherFunctions() {
  return {
      VALUE("erfinv", "rr", 16, std::copysign(inverseErf(fabsl(x), 1 - fabsl(x)), x)),
      VALUE("erfcinv", "rr", 16, inverseErfc(x)),
      VALUE("erfcx", "rr", 16, scaledErfc(x)),
      VALUE("ncdf", "rr", 16, erfcl(-x * M_SQRT1_2l) / 2),
      VALUE("ncdfinv", "rr", 16, -M_SQRT2l * inverseErfc(2 * x)),
      VALUE("i0", "rr", 16, besselI(0, x)),
      VALUE("i1", "rr", 16, besselI(1, x)),
      VALUE("rcbrt", "rr", 2, 1 / cbrtl(x)),
      VALUE("rhypot", "rrr", 4, 1 / hypotl(x, y)),
      VALUE("len3", "rrrr", 4, hypotl(hypotl(x, y), z)),
      VALUE("rlen3", "rrrr", 4, 1 / hypotl(hypotl(x, y), z)),
      // A fourth argument is x again.
      VALUE("len4", "rrrrr", 4, hypotl(hypotl(x, y), hypotl(z, x))),
      VALUE("rlen4", "rrrrr", 4, 1 / hypotl(hypotl(x, y), hypotl(z, x))),
      {"mad", "rrrr", 2, REFERENCE(return productSum(x, y, z, format))},
      {"fmuladd", "rrrr", 2, REFERENCE(return productSum(x, y, z, format))},
      COMPLEX(acos),
      COMPLEX(acosh),
      COMPLEX(asin),
      COMPLEX(asinh),
      COMPLEX(atan),
      COMPLEX(atanh),
      COMPLEX(cos),
      COMPLEX(cosh),
      COMPLEX(exp),
      COMPLEX(log),
      COMPLEX(sin),
      COMPLEX(sinh),
      COMPLEX(sqrt),
      COMPLEX(tan),
      COMPLEX(tanh),
      VALUE("cabs", "rc", 4, hypotl(x, y)),
      {"cdiv", "ccc", 16, REFERENCE(return ofComplex(Complex(x, y) / Complex(z, x), item, format))},
  };
}

std::vector<MathsFunction> exactFunctions() {
  constexpr double exact = correctlyRounded;
  return {
      UNARY(ceil, exact),
      UNARY(fabs, exact),
      UNARY(floor, exact),
      UNARY(logb, exact),
      UNARY(nearbyint, exact),
      UNARY(rint, exact),
      UNARY(round, exact),
      UNARY(roundeven, exact),
      UNARY(sqrt, exact),
      UNARY(trunc, exact),
      BINARY(copysign, exact),
      BINARY(fdim, exact),
      BINARY(fmax, exact),
      BINARY(fmin, exact),
      BINARY(fmod, exact),
      BINARY(remainder, exact),
      BINARY(fmaxmag, exact),
      BINARY(fminmag, exact),
      BINARY(scalb, exact),
      VALUE("maxmag", "rrr", exact, fmaxmagl(x, y)),
      VALUE("minmag", "rrr", exact, fminmagl(x, y)),
      VALUE("fma", "rrrr", exact, fmal(x, y, z)),
      VALUE("ldexp", "rri", exact, ldexpl(x, n)),
      VALUE("scalbn", "rri", exact, ldexpl(x, n)),
      VALUE("nan", "ri", exact, NAN),
      VALUE("nextafter", "rrr", exact, format.next(x, y)),
      VALUE("pred", "rr", exact, format.next(x, -INFINITY)),
      VALUE("succ", "rr", exact, format.next(x, INFINITY)),
      VALUE("finite", "br", exact, std::isfinite(x)),
      VALUE("isfinite", "br", exact, std::isfinite(x)),
      VALUE("isinf", "br", exact, std::isinf(x)),
      VALUE("isnan", "br", exact, std::isnan(x)),
      VALUE("isnormal", "br", exact, std::isfinite(x) && fabsl(x) >= format.leastNormal()),
      VALUE("signbit", "br", exact, std::signbit(x)),
      VALUE("fpclassify", "ir", exact,
            x != 0 && fabsl(x) < format.leastNormal() ? FP_SUBNORMAL : std::fpclassify(x)),
      // The value for a NaN is the implementation's choice.
      VALUE("ilogb", "ir", exact, std::isnan(x) ? INT_MAX : std::ilogb(x)),
      {"max", "rrr", exact,
       REFERENCE(return std::isnan(x * 0 + y * 0) ? notPromised : Exact{fmaxl(x, y)})},
      {"min", "rrr", exact,
       REFERENCE(return std::isnan(x * 0 + y * 0) ? notPromised : Exact{fminl(x, y)})},
      {"lround", "ir", exact, REFERENCE(return whole(roundl(x)))},
      {"llround", "ir", exact, REFERENCE(return whole(roundl(x)))},
      {"lrint", "ir", exact, REFERENCE(return whole(rintl(x)))},
      {"llrint", "ir", exact, REFERENCE(return whole(rintl(x)))},
      {"frexp", "rrI", exact,
       REFERENCE(int exponent = 0; const Real fraction = std::frexp(x, &exponent);
                 return {fraction, static_cast<Real>(exponent)})},
      {"modf", "rrR", exact,
       REFERENCE(Real part = 0; const Real fraction = std::modf(x, &part);
                 return {fraction, part})},
      {"fract", "rrR", exact,
       REFERENCE(
           return {std::isinf(x) ? 0 : std::min(x - floorl(x), format.next(1, 0)), floorl(x)})},
      {"remquo", "rrrI", exact, REFERENCE(return withQuotient(x, y))},
      {"remquo2", "rrrI", exact, REFERENCE(return withQuotient(x, y))},
  };
}

#undef REFERENCE
#undef VALUE
#undef UNARY
#undef BINARY
#undef BESSEL
#undef COMPLEX

using llvm::APFloat;

const llvm::fltSemantics &semanticsOf(const Format &format) {
  return format.isHalf()                        ? APFloat::IEEEhalf()
         : format.digits == singleFormat.digits ? APFloat::IEEEsingle()
                                                : APFloat::IEEEdouble();
}

APFloat converted(double value, const Format &format, llvm::RoundingMode mode) {
  APFloat number(value);
  bool isInexact = false;
  number.convert(semanticsOf(format), mode, &isInexact);
  return number;
}

/// Such as add_rtz, and cvtrtz_f32 for each type that it converts from.
void addDirected(std::vector<MathsFunction> &all, const std::string &name,
                 llvm::RoundingMode mode) {
  for (const std::string operation : {"add", "sub", "mul", "fma"})
    all.push_back({compose("{0}_{1}", operation, name), operation == "fma" ? "rrrr" : "rrr", 0,
                   [=](const Item &item, const Format &format) {
                     APFloat x = converted(item.x, format, mode);
                     const APFloat y = converted(item.y, format, mode);
                     operation == "add"   ? x.add(y, mode)
                     : operation == "sub" ? x.subtract(y, mode)
                     : operation == "mul"
                         ? x.multiply(y, mode)
                         : x.fusedMultiplyAdd(y, converted(item.z, format, mode), mode);
                     return Exact{x.convertToDouble()};
                   }});
  for (const Format &to : {halfFormat, singleFormat, doubleFormat}) {
    const std::string stem = compose("cvt{0}_{1}", name, to.suffix);
    all.push_back({stem, "rr", 0, [=](const Item &item, const Format &) {
                     return Exact{converted(item.x, to, mode).convertToDouble()};
                   }});
    for (const std::string from : {"s32", "u32", "s64", "u64"})
      all.push_back(
          {compose("{0}_{1}", stem, from), "rw", 0, [=](const Item &item, const Format &) {
             APFloat number(semanticsOf(to));
             const llvm::APInt bits = llvm::APInt::doubleToBits(item.x).ashr(item.n & 63);
             number.convertFromAPInt(bits.trunc(from[1] == '3' ? 32 : 64), from[0] == 's', mode);
             return Exact{number.convertToDouble()};
           }});
  }
}

/// In ULP. A zero must have the right sign, unless `mayBeEitherZero`.
double errorOf(Real got, Real exact, Real scale, const Format &format, bool mayBeEitherZero) {
  const Real rounded = format.rounded(exact);
  if (std::isnan(rounded) || std::isnan(got))
    return std::isnan(rounded) == std::isnan(got) ? 0 : INFINITY;
  if (got == rounded)
    return exact != 0 || scale != 0 || mayBeEitherZero || std::signbit(got) == std::signbit(exact)
               ? 0
               : INFINITY;
  if (std::isinf(exact) || (exact == 0 && scale == 0))
    return INFINITY;
  // An infinity stands for the number after the largest.
  if (std::isinf(got))
    got = std::copysign(std::ldexp(2.0L, format.maxExponent), got);
  return static_cast<double>(std::fabs(got - exact) / format.ulpAt(std::max(fabsl(exact), scale)));
}

double errorOf(const Item &item, const Exact &exact, const MathsFunction &function,
               const Format &format) {
  const StringRef name = function.name, shape = function.shape;
  if (shape.front() == 'i' || shape.front() == 'b')
    return (shape.front() == 'b' ? item.integer != 0 : item.integer) == exact.result ? 0 : INFINITY;
  if (shape.back() == 'I' && !std::isnan(exact.second) &&
      (startsWith(name, "remquo") ? item.integer % 8 : item.integer) != exact.second)
    return INFINITY;
  // No standard says which zero these give, or its versions differ.
  const bool mayBeEitherZero = name.contains("max") || name.contains("min") ||
                               isOneOf(name, {"fract", "ncdfinv", "erfcinv", "cdiv"});
  const bool hasSecond = shape.back() == 'R' || shape.front() == 'c';
  return std::max(
      errorOf(item.result, exact.result, exact.scale, format, mayBeEitherZero),
      hasSecond ? errorOf(item.second, exact.second, exact.scale, format, name == "cdiv") : 0);
}

} // namespace

const std::vector<MathsFunction> &mathsFunctions() {
  static const std::vector<MathsFunction> functions = [] {
    std::vector<MathsFunction> all = roundedFunctions();
    llvm::append_range(all, furtherFunctions());
    llvm::append_range(all, exactFunctions());
    addDirected(all, "rte", APFloat::rmNearestTiesToEven);
    addDirected(all, "rtn", APFloat::rmTowardNegative);
    addDirected(all, "rtp", APFloat::rmTowardPositive);
    addDirected(all, "rtz", APFloat::rmTowardZero);
    return all;
  }();
  return functions;
}

std::string faultIn(const Item &item, const MathsFunction &function, const Format &format) {
  // For f16, OpenCL allows 4 where f32 has 16, and 2 for the other inexact ones.
  double limit = function.limit;
  if (format.isHalf() && limit > correctlyRounded && limit != noOpenClLimit)
    limit = limit == 16 ? 4 : 2;
  const Exact exact = function.reference(item, format);
  const double error = exact.isPromised ? errorOf(item, exact, function, format) : 0;
  if (error <= limit)
    return "";
  return compose("{0}",
                 llvm::format("x = %.17g, y = %.17g, z = %.17g, n = %d give %.17g (%.17g, %d), "
                              "not %.17Lg (%.17Lg): %.3g ULP",
                              item.x, item.y, item.z, item.n, item.result, item.second,
                              item.integer, exact.result, exact.second, error));
}

} // namespace bcresolve::sweep
