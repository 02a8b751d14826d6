// What lowered maths computes on the CPU, judged by glibc.
#include "../sweep/known_deviations.h"
#include "../sweep/maths_inputs.h"
#include "lowered_run.h"
#include "maths_case.h"
#include "verify/ulp.h"

#include <llvm/ADT/APFloat.h>

namespace bcresolve::test {
namespace {

using sweep::Exact;
using sweep::Item;

/// Every pair of the edge values, and then some.
constexpr size_t itemsPerCase = 8 * groupSize;

long double sinPi(long double x) {
  const long double rest = std::remainder(x, 2.0L);
  if (rest == std::trunc(rest))
    return std::copysign(0.0L, x);
  return std::sin(M_PIl * (std::fabs(rest) > 0.5L ? std::copysign(1.0L, rest) - rest : rest));
}

long double cosPi(long double x) {
  return sinPi(0.5L - std::fabs(std::remainder(x, 2.0L)));
}

long double toInteger(long double whole) {
  return std::fabs(whole) < 0x1p31L ? whole + 0 : NAN;
}

/// The sweep's functions, and those that it leaves out. A NaN for an integer promises nothing.
template <typename Real> std::vector<sweep::MathsFunction<Real>> allFunctions() {
  using In = const Item<Real> &;
  const auto power = [](In i) { return Exact{std::pow<long double>(i.x, i.n)}; };
  const auto rounded = [](In i) { return Exact{toInteger(std::round(i.x))}; };
  const auto nearest = [](In i) { return Exact{toInteger(std::rint(i.x))}; };
  std::vector<sweep::MathsFunction<Real>> all = {
      {"acospi", "rr", 5, [](In i) { return Exact{acosl(i.x) / M_PIl}; }},
      {"asinpi", "rr", 5, [](In i) { return Exact{asinl(i.x) / M_PIl}; }},
      {"atanpi", "rr", 5, [](In i) { return Exact{atanl(i.x) / M_PIl}; }},
      {"atan2pi", "rrr", 6, [](In i) { return Exact{atan2l(i.x, i.y) / M_PIl}; }},
      {"sinpi", "rr", 4, [](In i) { return Exact{sinPi(i.x)}; }},
      {"cospi", "rr", 4, [](In i) { return Exact{cosPi(i.x)}; }},
      {"tanpi", "rr", 6, [](In i) { return Exact{sinPi(i.x) / cosPi(i.x)}; }},
      {"sincospi", "rrR", 4, [](In i) { return Exact{sinPi(i.x), cosPi(i.x)}; }},
      {"rsqrt", "rr", 2, [](In i) { return Exact{1 / sqrtl(i.x)}; }},
      {"pown", "rri", 16, power},
      {"powi", "rri", 16, power},
      {"powr", "rrr", 16,
       [](In i) {
         const bool isInvalid = std::isnan(i.y * logl(i.x));
         return Exact{isInvalid ? NAN : powl(std::fabs(i.x), i.y)};
       }},
      {"rootn", "rri", 16,
       [](In i) {
         const bool isOdd = i.n % 2 != 0;
         const long double size = powl(std::fabs(i.x), 1.0L / i.n);
         return Exact{i.n == 0 || (i.x < 0 && !isOdd) ? NAN : isOdd ? copysignl(size, i.x) : size};
       }},
      {"roundeven", "rr", 0, [](In i) { return Exact{std::rint(i.x)}; }},
      {"lround", "ir", 0, rounded},
      {"llround", "ir", 0, rounded},
      {"lrint", "ir", 0, nearest},
      {"llrint", "ir", 0, nearest},
      {"finite", "ir", 0, [](In i) { return Exact{std::isfinite(i.x) ? 1.0L : 0.0L}; }},
      {"fmaxmag", "rrr", 0, [](In i) { return Exact{fmaxmagl(i.x, i.y)}; }},
      {"fminmag", "rrr", 0, [](In i) { return Exact{fminmagl(i.x, i.y)}; }}};
  llvm::append_range(all, sweep::roundedFunctions<Real>());
  llvm::append_range(all, sweep::exactFunctions<Real>());
  return all;
}

bool isAmong(StringRef name, StringRef words) {
  return llvm::is_contained(splitAt(words, ' '), name);
}

bool isLowered(StringRef name, Form form, FloatType type) {
  // The reference for nextafter is in Real.
  if (form == Form::Libm)
    return !isAmong(name, "fpclassify isfinite isnormal maxmag minmag powi") &&
           !(type.isHalf() && name == "nextafter");
  if (form == Form::ConstrainedIntrinsic)
    return isAmong(name,
                   "acos asin atan atan2 cos cosh exp log log10 pow powi sin sinh tan tanh") ||
           (!type.isHalf() && isAmong(name, "exp2 log2"));
  return isAmong(name, "acos asin atan atan2 cos cosh exp exp10 fmod frexp ldexp llrint llround "
                       "lrint lround modf pow powi roundeven sin sincos sincospi sinh tan tanh") ||
         isAmong(name, type.isHalf() ? "nearbyint" : "exp2 log log10 log2 sqrt");
}

double roundedToHalf(long double value) {
  llvm::APFloat number(static_cast<double>(value));
  bool isInexact = false;
  number.convert(llvm::APFloat::IEEEhalf(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  return number.convertToDouble();
}

template <typename Real> double errorOf(Real got, long double exact, FloatType type) {
  if (!type.isHalf())
    return ulpError(got, exact);
  const double rounded = roundedToHalf(exact);
  if (!std::isfinite(rounded) || !std::isfinite(got) || exact == 0)
    return ulpError(got, rounded) == 0 ? 0 : INFINITY;
  return static_cast<double>(std::fabs(got - exact) /
                             std::ldexp(1.0L, std::max(std::ilogb(exact), -14) - 10));
}

bool mayGiveEitherZero(StringRef name, FloatType type) {
  // C leaves open which zero is the larger. The rest are ocml's deviations, as in docs/lowering.md.
  return name.contains("max") || name.contains("min") || isAmong(name, "sinpi cospi sincospi") ||
         (type.isHalf() && isAmong(name, "sinh tanh"));
}

template <typename Real>
bool isWithinLimit(const sweep::MathsFunction<Real> &function, const Item<Real> &item,
                   FloatType type) {
  const StringRef name = function.name;
  const StringRef shape = function.shape;
  const Exact exact = function.reference(item);
  if (shape.front() == 'i')
    return std::isnan(exact.result) || item.integer == exact.result;
  if (shape.back() == 'I' && !std::isnan(exact.second) &&
      (name == "remquo" ? item.integer % 8 : item.integer) != exact.second)
    return false;
  const bool hasLimit = function.limit != sweep::noOpenClLimit;
  if (!hasLimit && std::fabs(exact.result) < 1)
    return std::fabs(item.result - exact.result) <=
           function.limit * (type.isHalf() ? 0x1p-10 : std::numeric_limits<Real>::epsilon());
  if (item.result == 0 && exact.result == 0 && !mayGiveEitherZero(name, type) &&
      std::signbit(item.result) != std::signbit(exact.result))
    return false;
  // For half, OpenCL allows 4 where float has 16, 2 for the other inexact ones, and one rounding.
  const double limit = !type.isHalf() || !hasLimit ? function.limit
                       : function.limit == 16      ? 4
                       : function.limit == 0       ? 0.5
                                                   : 2;
  return errorOf(item.result, exact.result, type) <= limit &&
         (shape.back() != 'R' || errorOf(item.second, exact.second, type) <= limit);
}

template <typename Real> void checkEveryFunction(FloatType type) {
  const std::string release = GENERATE("5.2.3", "6.4.3", "10.1");
  const Form form =
      GENERATE(Form::Libm, Form::Intrinsic, Form::VectorIntrinsic, Form::ConstrainedIntrinsic);
  std::vector<sweep::MathsFunction<Real>> functions = allFunctions<Real>();
  llvm::erase_if(functions, [&](const auto &each) { return !isLowered(each.name, form, type); });

  const char *carrier = sizeof(Real) == 4 ? "float" : "double";
  std::string source = compose("%item = type {{ {0}, {0}, {0}, {0}, {0}, i32, i32 }\n", carrier);
  std::string kernel = compose(R"(define amdgpu_kernel void @k(ptr addrspace(1) %items) {{
    %lane = call i32 @llvm.amdgcn.workitem.id.x()
    %group = call i32 @llvm.amdgcn.workgroup.id.x()
    %first = mul i32 %group, {0}
    %id = add i32 %first, %lane
    %mine = getelementptr %item, ptr addrspace(1) %items, i32 %id
    )",
                               groupSize);
  std::vector<Item<Real>> items;
  for (const sweep::MathsFunction<Real> &function : functions) {
    const std::string body = caseFor(function.name, function.shape, form, type, carrier, source);
    source += body;
    kernel += compose("%at.{0} = getelementptr %item, ptr addrspace(1) %mine, i32 {1}\n"
                      "call void @case.{0}(ptr addrspace(1) %at.{0})\n",
                      function.name, items.size());
    for (Item<Real> item : sweep::makeInputs<Real>(itemsPerCase, /*seed=*/1)) {
      // libm has no scalb by a fraction.
      if (StringRef(function.name) == "scalb")
        item.y = static_cast<Real>(item.n);
      for (Real *input : {&item.x, &item.y, &item.z})
        *input = type.isHalf() ? static_cast<Real>(roundedToHalf(*input)) : *input;
      items.push_back(item);
    }
  }
  runOnCpu(source + kernel + "ret void\n}\n", release, itemsPerCase, items);

  for (const auto &[index, function] : llvm::enumerate(functions)) {
    const std::string symbol = compose("__ocml_{0}_{1}", function.name, type.suffix);
    std::string firstWrong;
    for (const Item<Real> &item : ArrayRef(items).slice(index * itemsPerCase, itemsPerCase))
      if (firstWrong.empty() && !isWithinLimit(function, item, type) &&
          !sweep::isKnownDeviation(release, symbol, item.x))
        firstWrong = compose(
            "{7}: {0} in form {1}: x = {2:e9}, y = {3:e9}, n = {4} gives {5:e9} ({6})", symbol,
            static_cast<int>(form), item.x, item.y, item.n, item.result, item.integer, release);
    CHECK_THAT(firstWrong, isEmpty());
  }
}

} // namespace

TEST_CASE("lowered f16 maths is within OpenCL's limits") {
  checkEveryFunction<float>({"half", "f16", "f16"});
}

TEST_CASE("lowered f32 maths is within OpenCL's limits") {
  checkEveryFunction<float>({"float", "f32", "f"});
}

TEST_CASE("lowered f64 maths is within OpenCL's limits") {
  checkEveryFunction<double>({"double", "f64", ""});
}

TEST_CASE("a float's power with a 64-bit exponent has the right size and sign") {
  struct Power {
    int64_t exponent;
    float base;
    float result = NAN;
  };
  constexpr int64_t huge = int64_t{1} << 40;
  std::vector<Power> powers;
  for (const float base : {-2.0F, -1.0F, 0x1.fffffep-1F, -0x1.000002p0F})
    for (const int64_t exponent : {int64_t{3}, int64_t{-6}, huge, huge + 1, -huge, -huge - 1})
      powers.push_back({exponent, base});
  runOnCpu(R"(define amdgpu_kernel void @k(ptr addrspace(1) %powers) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %mine = getelementptr {i64, float, float}, ptr addrspace(1) %powers, i32 %id
      %given = load {i64, float, float}, ptr addrspace(1) %mine
      %exponent = extractvalue {i64, float, float} %given, 0
      %base = extractvalue {i64, float, float} %given, 1
      %result = call float @llvm.powi(float %base, i64 %exponent)
      %done = insertvalue {i64, float, float} %given, float %result, 2
      store {i64, float, float} %done, ptr addrspace(1) %mine
      ret void
    })",
           "6.4.3", powers.size(), powers);
  for (const Power &power : powers) {
    INFO(power.base << " to the power of " << power.exponent << " gives " << power.result);
    const long double exact = powl(power.base, static_cast<long double>(power.exponent));
    CHECK(ulpError(power.result, exact) <= 16);
    CHECK(std::signbit(power.result) == std::signbit(exact));
  }
}

} // namespace bcresolve::test
