// The vector unit's floating-point arithmetic. What the hardware only approximates, such as v_exp
// and v_rcp, is rounded correctly here.
#include "emulator/instructions/lane_operations.h"

#include <llvm/Support/MathExtras.h>

namespace bcresolve::emulator {
namespace {

using Denormals = LaneOperation::Denormals;

template <typename V> V minIeee(V a, V b) {
  return isSignalling(a) || isSignalling(b) ? a + b : minNumber(a, b);
}
template <typename V> V minOrNan(V a, V b) {
  return std::isnan(a) || std::isnan(b) ? a + b : minNumber(a, b);
}

/// `Min` differs in what it makes of a NaN.
template <typename T, auto Min>
void addExtremes(LaneTable &table, const std::string &min, const std::string &max,
                 const std::string &type) {
  using V = typename Traits<T>::Value;
  table.add<T, T, T>("v_" + min + type, [](V a, V b) { return Min(a, b); });
  table.add<T, T, T>("v_" + max + type, [](V a, V b) { return -Min(-a, -b); });
  if constexpr (!std::is_same_v<T, double>) {
    table.add<T, T, T, T>("v_" + min + "3" + type, [](V a, V b, V c) { return Min(Min(a, b), c); });
    table.add<T, T, T, T>("v_" + max + "3" + type,
                          [](V a, V b, V c) { return -Min(Min(-a, -b), -c); });
    table.add<T, T, T, T>("v_" + min + max + type,
                          [](V a, V b, V c) { return -Min(-Min(a, b), -c); });
    table.add<T, T, T, T>("v_" + max + min + type,
                          [](V a, V b, V c) { return Min(-Min(-a, -b), c); });
    if (min == "min")
      table.add<T, T, T, T>("v_med3" + type, [](V a, V b, V c) {
        if (std::isnan(a) || std::isnan(b) || std::isnan(c))
          return Min(Min(a, b), c);
        return maxNumber(Min(a, b), Min(maxNumber(a, b), c));
      });
  }
}

/// The largest number of the type that is below 1.
template <typename T>
constexpr double belowOne = std::is_same_v<T, F16>     ? 1 - 0x1p-11
                            : std::is_same_v<T, float> ? 1 - 0x1p-24
                                                       : 1 - 0x1p-53;

/// To even, whatever the rounding mode.
template <typename V> V nearestWhole(V value) {
  const V away = std::round(value);
  return std::abs(away - value) == V{0.5} ? 2 * std::round(value / 2) : away;
}

template <typename T> void addArithmetic(LaneTable &table, const std::string &type) {
  using V = typename Traits<T>::Value;
  using Exponent = std::conditional_t<std::is_same_v<T, F16>, int16_t, int32_t>;
  table.add<T, T, T>("v_add" + type, [](V a, V b) { return a + b; });
  table.add<T, T, T>("v_sub" + type, [](V a, V b) { return a - b; });
  table.add<T, T, T>("v_subrev" + type, [](V a, V b) { return b - a; });
  table.add<T, T, T>("v_mul" + type, [](V a, V b) { return a * b; });
  table.add<T, T, T, T>("v_fma" + type, [](V a, V b, V c) { return std::fma(a, b, c); });
  table.add<T, T>("v_floor" + type, [](V a) { return std::floor(a); });
  table.add<T, T>("v_ceil" + type, [](V a) { return std::ceil(a); });
  table.add<T, T>("v_trunc" + type, [](V a) { return std::trunc(a); });
  table.add<T, T>("v_rndne" + type, [](V a) { return nearestWhole(a); });
  table.add<T, T>("v_fract" + type,
                  [](V a) { return std::min<V>(a - std::floor(a), belowOne<T>); });
  table.add<T, T, Exponent>("v_ldexp" + type,
                            [](V a, int exponent) { return std::ldexp(a, exponent); });
  table.add<T, T>("v_frexp_mant" + type, [](V a) {
    int exponent = 0;
    return std::frexp(a, &exponent);
  });
  table.add<Exponent, T>((sizeof(Exponent) == 2 ? "v_frexp_exp_i16" : "v_frexp_exp_i32") + type,
                         [](V a) {
                           int exponent = 0;
                           std::frexp(a, &exponent);
                           return std::isfinite(a) ? exponent : 0;
                         });
  addExtremes<T, minIeee<V>>(table, "min", "max", type);
  addExtremes<T, minNumber<V>>(table, "min", "max", "_num" + type);
  addExtremes<T, minOrNan<V>>(table, "minimum", "maximum", type);
}

/// The argument is in whole turns, so the multiples of a quarter are exact.
double sineOfTurns(double turns) {
  double rest = turns - nearestWhole(turns);
  if (std::abs(rest) > 0.25)
    rest = std::copysign(0.5, rest) - rest;
  return turns == 0 ? turns : std::sin(2 * llvm::numbers::pi * rest);
}

template <typename T> void addApproximations(LaneTable &table, const std::string &type) {
  // For f32 they know no denormals, whatever the mode.
  const Denormals denormals = std::is_same_v<T, float> ? Denormals::Flushed : Denormals::ByMode;
  table.add<T, T>("v_rcp" + type, [](double a) { return 1 / a; }).denormals = denormals;
  table.add<T, T>("v_sqrt" + type, [](double a) { return std::sqrt(a); }).denormals = denormals;
  table.add<T, T>("v_rsq" + type, [](double a) { return 1 / std::sqrt(a); }).denormals = denormals;
  if constexpr (!std::is_same_v<T, double>) {
    table.add<T, T>("v_exp" + type, [](double a) { return std::exp2(a); }).denormals = denormals;
    table.add<T, T>("v_log" + type, [](double a) { return std::log2(a); }).denormals = denormals;
    table.add<T, T>("v_sin" + type, [](double a) { return sineOfTurns(a); });
    table.add<T, T>("v_cos" + type,
                    [](double a) { return sineOfTurns(0.25 - std::abs(a - nearestWhole(a))); });
  }
}

template <typename V> V flushedBelow(V value, V leastNormal) {
  return std::abs(value) < leastNormal ? std::copysign(V{0}, value) : value;
}

template <typename Half> double pairProduct(uint32_t a, uint32_t b, Half from) {
  return double{from(a & 0xFFFF)} * from(b & 0xFFFF) + double{from(a >> 16)} * from(b >> 16);
}

void addProductSums(LaneTable &table) {
  // These two round and flush the product too.
  table
      .add<float, float, float, float>(
          "v_mad_f32", [](float a, float b, float c) { return flushedBelow(a * b, 0x1p-126F) + c; })
      .denormals = Denormals::Flushed;
  table
      .add<F16, F16, F16, F16>("v_mad_f16",
                               [](double a, double b, double c) {
                                 return flushedBelow(fromHalf(toHalf(a * b)), 0x1p-14) + c;
                               })
      .denormals = Denormals::Flushed;
  table.add<float, float, float>("v_mul_dx9_zero_f32",
                                 [](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; });
  table.add<float, float, float, float>("v_fma_dx9_zero_f32", [](float a, float b, float c) {
    return a == 0 || b == 0 ? c + 0.0F : std::fma(a, b, c);
  });
  // Each source of these is an f32, or an f16 that has been widened.
  table.alias("v_mad_mix_f32", "v_mad_f32");
  table.add<F16, float, float, float>("v_fma_mix_f16",
                                      [](float a, float b, float c) { return std::fma(a, b, c); });
  table.add<F16, float, float, float>("v_mad_mix_f16",
                                      [](float a, float b, float c) { return a * b + c; });

  using U32 = uint32_t;
  table.add<float, F16Pair, F16Pair, float>(
      "v_dot2_f32_f16", [](U32 a, U32 b, double c) { return pairProduct(a, b, fromHalf) + c; });
  table.add<F16, F16Pair, F16Pair, F16>(
      "v_dot2_f16_f16", [](U32 a, U32 b, double c) { return pairProduct(a, b, fromHalf) + c; });
  table.add<float, BF16Pair, BF16Pair, float>(
      "v_dot2_f32_bf16", [](U32 a, U32 b, double c) { return pairProduct(a, b, fromBfloat) + c; });
  table.add<BF16, BF16Pair, BF16Pair, BF16>("v_dot2_bf16_bf16", [](U32 a, U32 b, uint16_t c) {
    return toBfloat(static_cast<float>(pairProduct(a, b, fromBfloat) + fromBfloat(c)));
  });
}

#ifdef __x86_64__
/// Without the host's own instruction, each lane would call the C library.
template <typename T>
[[gnu::target("avx2,fma")]] void runHostFma(const LaneInputs &given, LaneOutputs &__restrict out) {
  const LaneInputs in = given;
  constexpr unsigned step = 32;
  for (unsigned first = 0; first < in.count; first += step)
    for (unsigned lane = first; lane < first + step; ++lane) {
      const T a = Traits<T>::load(in.low[0][lane], in.high[0][lane]);
      const T b = Traits<T>::load(in.low[1][lane], in.high[1][lane]);
      const T c = Traits<T>::load(in.low[2][lane], in.high[2][lane]);
      if constexpr (sizeof(T) == 4)
        Traits<T>::store(__builtin_fmaf(a, b, c), out, lane);
      else
        Traits<T>::store(__builtin_fma(a, b, c), out, lane);
    }
}
#endif

} // namespace

void addFloatOperations(LaneTable &table) {
  addArithmetic<F16>(table, "_f16");
  addArithmetic<float>(table, "_f32");
  addArithmetic<double>(table, "_f64");
  addApproximations<F16>(table, "_f16");
  addApproximations<float>(table, "_f32");
  addApproximations<double>(table, "_f64");
  addProductSums(table);
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    table.at("v_fma_f32").run = runHostFma<float>;
    table.at("v_fma_f64").run = runHostFma<double>;
  }
#endif
  table.alias("v_fma_mix_f32", "v_fma_f32");
}

} // namespace bcresolve::emulator
