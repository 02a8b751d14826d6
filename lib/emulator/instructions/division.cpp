// The steps of a correctly rounded division, and the digits of 2/pi for reducing an angle.
#include "emulator/instructions/lane_operations.h"
#include "emulator/instructions/two_over_pi.h"

#include <llvm/ADT/APFloat.h>

namespace bcresolve::emulator {
namespace {

/// The power of two by which an operand is moved away from the ends of the range.
template <typename V> constexpr int scaleStep = sizeof(V) == 4 ? 64 : 128;

/// `value` is one of the two. The flag says that only one is scaled, and so the quotient is.
template <typename V> std::pair<V, bool> scaleForDivision(V value, V denominator, V numerator) {
  using Limits = std::numeric_limits<V>;
  const V up = std::ldexp(value, scaleStep<V>), down = std::ldexp(value, -scaleStep<V>);
  if (numerator == 0 || denominator == 0)
    return {Limits::quiet_NaN(), false};
  if (exponentOf(numerator) - exponentOf(denominator) >= (sizeof(V) == 4 ? 96 : 768))
    return {value == denominator ? up : value, true};
  if (std::abs(denominator) < Limits::min())
    return {up, false};
  const bool isQuotientTiny = std::abs(numerator / denominator) < Limits::min();
  if (std::abs(1 / denominator) < Limits::min())
    return {!isQuotientTiny || value == denominator ? down : value, isQuotientTiny};
  if (isQuotientTiny)
    return {value == numerator ? up : value, true};
  return {exponentOf(numerator) < Limits::digits + (sizeof(V) == 8) ? up : value, false};
}

/// The last correction of a quotient, which also undoes the scaling, with one rounding for both.
template <typename V> V correctQuotient(V a, V b, V quotient, bool isScaled) {
  if (!isScaled || !std::isfinite(a) || !std::isfinite(b) || !std::isfinite(quotient))
    return std::fma(a, b, quotient);
  constexpr auto nearest = llvm::APFloat::rmNearestTiesToEven;
  bool isInexact = false;
  const auto widened = [&](V value) {
    llvm::APFloat wide(value);
    wide.convert(llvm::APFloat::IEEEquad(), nearest, &isInexact);
    return wide;
  };
  llvm::APFloat sum = widened(a);
  sum.fusedMultiplyAdd(widened(b), widened(quotient), nearest);
  sum = scalbn(sum, std::abs(quotient) >= 2 ? scaleStep<V> : -scaleStep<V>, nearest);
  sum.convert(llvm::APFloat(quotient).getSemantics(), nearest, &isInexact);
  return static_cast<V>(sum.convertToDouble());
}

/// The cases that the steps before it cannot compute.
template <typename T, typename V> V fixQuotient(V quotient, V denominator, V numerator) {
  if (!std::isfinite(numerator) || !std::isfinite(denominator) || numerator == 0 ||
      denominator == 0)
    return numerator / denominator;
  const V sign = std::signbit(numerator) != std::signbit(denominator) ? -1 : 1;
  if (!std::is_same_v<T, F16> &&
      exponentOf(numerator) - exponentOf(denominator) < (sizeof(V) == 4 ? -150 : -1075))
    return sign * 0;
  return sign * (std::isnan(quotient) ? std::numeric_limits<V>::infinity() : std::abs(quotient));
}

/// A segment of 2/pi, less the leading bits whose product with x is whole turns.
double segmentOfTwoOverPi(double x, uint32_t segment) {
  constexpr int lastExponentWithoutSkip = 1077, firstScaledExponent = 1968;
  const unsigned skipped =
      segment % 32 * twoOverPiSegmentBits + std::max(exponentOf(x) - lastExponentWithoutSkip, 0);
  // The caller scales a huge x down by as much, which keeps the segment from underflowing.
  const int scale = exponentOf(x) >= firstScaledExponent ? 128 : 0;
  return std::ldexp(static_cast<double>(twoOverPiSegment(skipped)),
                    scale - static_cast<int>(skipped + twoOverPiSegmentBits));
}

template <typename T> void addSteps(LaneTable &table, const std::string &type) {
  using V = typename Traits<T>::Value;
  table.add<T, T, T, T>("v_div_fixup" + type,
                        [](V a, V b, V c) { return fixQuotient<T>(a, b, c); });
  if constexpr (!std::is_same_v<T, F16>) {
    table.add<Flagged<T>, T, T, T>("v_div_scale" + type,
                                   [](V a, V b, V c) { return scaleForDivision(a, b, c); });
    table
        .add<T, T, T, T, bool>(
            "v_div_fmas" + type,
            [](V a, V b, V c, bool isScaled) { return correctQuotient(a, b, c, isScaled); })
        .denormals = LaneOperation::Denormals::Kept;
  }
}

} // namespace

void addDivisionSteps(LaneTable &table) {
  addSteps<F16>(table, "_f16");
  addSteps<float>(table, "_f32");
  addSteps<double>(table, "_f64");
  table.add<double, double, uint32_t>("v_trig_preop_f64", [](double x, uint32_t segment) {
    return segmentOfTwoOverPi(x, segment);
  });
}

} // namespace bcresolve::emulator
