#include "link/maths_table.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {
namespace {

// Measured with LLVM 15, 19 and 22; a release in between counts as the one before it. "Rough" is
// the bare hardware instruction, which has no argument reduction, no denormals, or no sign.
constexpr BackEndSupport absent = {};
constexpr BackEndSupport right = {0, 0};
constexpr BackEndSupport from19 = {19, 19};
constexpr BackEndSupport from22 = {22, 22};
constexpr BackEndSupport rough = {0, BackEndSupport::never};
constexpr BackEndSupport roughFrom22 = {22, BackEndSupport::never};
constexpr BackEndSupport roughBefore19 = {0, 19};
constexpr BackEndSupport roughBefore22 = {0, 22};
constexpr SupportByPrecision allAbsent = {absent, absent, absent};

/// Sorted by name.
constexpr MathsFunction mathsFunctions[] = {
    {"acos", "rr", {}, allAbsent},
    {"acosh", "rr"},
    {"acospi", "rr"},
    {"asin", "rr", {}, allAbsent},
    {"asinh", "rr"},
    {"asinpi", "rr"},
    {"atan", "rr", {}, allAbsent},
    {"atan2", "rrr", {}, allAbsent},
    {"atan2pi", "rrr"},
    {"atanh", "rr"},
    {"atanpi", "rr"},
    {"cabs", "rc"},
    {"cacos", "cc"},
    {"cacosh", "cc"},
    {"casin", "cc"},
    {"casinh", "cc"},
    {"catan", "cc"},
    {"catanh", "cc"},
    {"cbrt", "rr"},
    {"ccos", "cc"},
    {"ccosh", "cc"},
    {"ceil", "rr", {right, right, right}},
    {"cexp", "cc"},
    {"clog", "cc"},
    {"copysign", "rrr", {right, right, right}},
    {"cos", "rr", {rough, rough, absent}, allAbsent},
    {"cosh", "rr", {}, allAbsent},
    {"cospi", "rr"},
    {"csin", "cc"},
    {"csinh", "cc"},
    {"csqrt", "cc"},
    {"ctan", "cc"},
    {"ctanh", "cc"},
    {"erf", "rr"},
    {"erfc", "rr"},
    {"exp", "rr", {roughBefore19, roughBefore19, absent}, allAbsent},
    {"exp10", "rr", {from19, from19, absent}},
    {"exp2", "rr", {right, roughBefore19, absent}, {{right, rough, absent}}},
    {"expm1", "rr"},
    {"fabs", "rr", {right, right, right}},
    {"fdim", "rrr"},
    {"finite", "ir", {}, {}, "isfinite"},
    {"floor", "rr", {right, right, right}},
    {"fma", "rrrr", {right, right, right}},
    {"fmax", "rrr"},
    {"fmaxmag", "rrr", {}, {}, "maxmag"},
    {"fmin", "rrr"},
    {"fminmag", "rrr", {}, {}, "minmag"},
    {"fmod", "rrr", {roughBefore22, roughBefore22, roughBefore22}},
    {"frexp", "rrI", {from19, from19, from19}},
    {"hypot", "rrr"},
    {"ilogb", "ir"},
    {"isinf", "ir"},
    {"isnan", "ir"},
    {"j0", "rr"},
    {"j1", "rr"},
    {"ldexp", "rri", {from19, from19, from19}},
    {"lgamma", "rr"},
    {"lgamma_r", "rrI"},
    {"llrint", "lr", {from22, from22, from22}, {}, "rint"},
    {"llround", "lr", {from22, from22, from22}, {}, "round"},
    {"log", "rr", {right, roughBefore19, absent}, allAbsent},
    {"log10", "rr", {right, roughBefore19, absent}, allAbsent},
    {"log1p", "rr"},
    {"log2", "rr", {right, roughBefore19, absent}, {{right, rough, absent}}},
    {"logb", "rr"},
    {"lrint", "lr", {from22, from22, from22}, {}, "rint"},
    {"lround", "lr", {from22, from22, from22}, {}, "round"},
    {"modf", "rrR"},
    {"nan", "rs"},
    {"nearbyint", "rr", {from19, right, right}},
    {"nextafter", "rrr"},
    {"pow", "rrr", {rough, rough, absent}, {{absent, rough, absent}}},
    {"powi", "rri", {rough, rough, absent}, {{absent, rough, absent}}, "pown"},
    {"pown", "rri"},
    {"powr", "rrr"},
    {"remainder", "rrr"},
    {"remquo", "rrrI"},
    {"rint", "rr", {right, right, right}},
    {"rootn", "rri"},
    {"round", "rr", {right, right, right}},
    {"roundeven", "rr", {from19, from19, from19}, {}, "rint"},
    {"rsqrt", "rr"},
    {"scalb", "rrr"},
    {"scalbn", "rri"},
    {"signbit", "ir"},
    {"sin", "rr", {rough, rough, absent}, allAbsent},
    {"sincos", "RrR", {roughFrom22, roughFrom22, absent}},
    {"sincospi", "RrR"},
    {"sinh", "rr", {}, allAbsent},
    {"sinpi", "rr"},
    {"sqrt", "rr", {right, roughBefore19, roughBefore19}},
    {"tan", "rr", {}, allAbsent},
    {"tanh", "rr", {}, allAbsent},
    {"tanpi", "rr"},
    {"tgamma", "rr"},
    {"trunc", "rr", {right, right, right}},
    {"y0", "rr"},
    {"y1", "rr"},
};

constexpr llvm::StringLiteral constrainedPrefix = "llvm.experimental.constrained.";

const MathsFunction *find(StringRef name) {
  const MathsFunction *found = llvm::partition_point(
      mathsFunctions, [&](const MathsFunction &function) { return function.name < name; });
  return found != std::end(mathsFunctions) && found->name == name ? found : nullptr;
}

} // namespace

std::string MathsFunction::ocmlName(Precision precision) const {
  constexpr std::array<const char *, 3> suffixes = {"_f16", "_f32", "_f64"};
  return "__ocml_" + (ocmlStem.empty() ? name : ocmlStem).str() +
         suffixes[static_cast<size_t>(precision)];
}

bool isConstrainedIntrinsic(StringRef name) {
  return startsWith(name, constrainedPrefix);
}

const MathsFunction *findMathsIntrinsic(StringRef name) {
  if (!name.consume_front(constrainedPrefix))
    return name.consume_front("llvm.") ? find(name.split('.').first) : nullptr;
  const MathsFunction *function = find(name.split('.').first);
  return function && function->constrained ? function : nullptr;
}

std::optional<LibmName> findLibmName(StringRef name) {
  const char *reentrant = name.consume_back("_r") ? "_r" : "";
  // On an AMD GPU, long double is double.
  constexpr std::pair<llvm::StringLiteral, Precision> suffixes[] = {
      {"", Precision::Double},  {"f", Precision::Single},   {"l", Precision::Double},
      {"f16", Precision::Half}, {"f32", Precision::Single}, {"f64", Precision::Double}};
  for (const auto &[suffix, precision] : suffixes) {
    StringRef stem = name;
    const MathsFunction *function =
        stem.consume_back(suffix) ? find(stem.str() + reentrant) : nullptr;
    // ocml has no complex functions in f16.
    if (function && !(precision == Precision::Half && function->shape.contains('c')))
      return LibmName{function, precision};
  }
  return std::nullopt;
}

const MathsFunction &remainderInstruction() {
  return *find("fmod");
}

} // namespace bcresolve
