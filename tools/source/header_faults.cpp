#include "source/header_faults.h"

#include "support/text.h"

#include <map>

namespace bcresolve::source {
namespace {

/// Results, by the name and parameters of the function.
using Cures = std::map<std::string, std::string>;

/// They all ignore the direction in their names.
void addHalfConversions(Cures &cures) {
  constexpr std::pair<const char *, const char *> integers[] = {
      {"short", "short"},       {"ushort", "unsigned short"}, {"int", "int"},
      {"uint", "unsigned int"}, {"ll", "long long"},          {"ull", "unsigned long long"}};
  constexpr std::pair<const char *, const char *> roundings[] = {
      {"rn", "rintf"}, {"rd", "floorf"}, {"ru", "ceilf"}};
  for (const auto &[word, type] : integers) {
    for (const auto &[direction, function] : roundings)
      cures[compose("__half2{0}_{1}(__half x)", word, direction)] =
          compose("__builtin_{0}(__half2float(x))", function);
    // An integer that float cannot hold is far beyond half's range.
    for (const char *direction : {"rd", "ru", "rz"})
      cures[compose("__{0}2half_{1}({2} x)", word, direction, type)] =
          compose("__float2half_{0}(static_cast<float>(x))", direction);
  }
}

/// For NaN, a comparison with a u in its name is true, and one without is false.
void addHalfComparisons(Cures &cures) {
  cures["__hne(__half x, __half y)"] = "__builtin_islessgreater(__half2float(x), __half2float(y))";
  cures["__hne2(__half2 x, __half2 y)"] =
      "__builtin_convertvector(-((__half2_raw(x).data < __half2_raw(y).data) | "
      "(__half2_raw(x).data > __half2_raw(y).data)), _Float16_2)";
  for (const char *relation : {"eq", "ne", "le", "ge", "lt", "gt"})
    cures[compose("__hb{0}u2(__half2 x, __half2 y)", relation)] =
        compose("__hbeq2(__h{0}u2(x, y), __float2half2_rn(1))", relation);
  // It would give ocml's -1 for true.
  cures["__hisnan2(__half2 x)"] = "__hneu2(x, x)";
}

/// The sums overflow, and the signed averages are always 0 or 1.
void addIntegerFunctions(Cures &cures) {
  for (const char *type : {"int", "unsigned int"}) {
    const char *prefix = StringRef(type) == "int" ? "__" : "__u";
    cures[compose("{0}hadd({1} x, {1} y)", prefix, type)] = "(0LL + x + y) >> 1";
    cures[compose("{0}rhadd({1} x, {1} y)", prefix, type)] = "(1LL + x + y) >> 1";
  }
  cures["__sad(int x, int y, unsigned int z)"] = "__builtin_llabs(0LL + x - y) + z";
}

void addRealFunctions(Cures &cures) {
  // They keep only the exponent's low 32 bits.
  const char *exponent = "__n < -9999 ? -9999 : __n > 9999 ? 9999 : __n";
  cures["scalblnf(float __x, long int __n)"] = compose("__builtin_ldexpf(__x, {0})", exponent);
  cures["scalbln(double __x, long int __n)"] = compose("__builtin_ldexp(__x, {0})", exponent);
  // They let NaN through.
  cures["__saturatef(float __x)"] = "__x > 1 ? 1 : __x > 0 ? __x : 0";
  cures["__clamp_01(__half x)"] = "__float2half(__saturatef(__half2float(x)))";
  // These promise the nearest value, but are approximations, or are fused with the next operation.
  cures["__fsqrt_rn(float __x)"] = "__builtin_sqrtf(__x)";
  cures["__frsqrt_rn(float __x)"] = "1 / __builtin_sqrt(__x)";
  constexpr std::pair<const char *, const char *> operations[] = {
      {"add", "+"}, {"sub", "-"}, {"mul", "*"}};
  for (const StringRef type : {"float", "double"})
    for (const auto &[name, sign] : operations)
      cures[compose("__{0}{1}_rn({2} __x, {2} __y)", type.front(), name, type)] =
          compose("({{ _Pragma(\"clang fp contract(off)\") __x {0} __y; })", sign);
}

} // namespace

std::string withKnownFaultsCured(std::string header) {
  Cures cures;
  addHalfConversions(cures);
  addHalfComparisons(cures);
  addIntegerFunctions(cures);
  addRealFunctions(cures);
  for (const auto &[signature, result] : cures)
    for (size_t at = 0; (at = StringRef(header).find(" " + signature, at)) != StringRef::npos;) {
      at = header.find_first_of("{;", at);
      if (at != std::string::npos && header[at] == '{')
        header.insert(at + 1, compose(" return {0};", result));
    }
  // Its result is signed.
  for (size_t at = 0; (at = StringRef(header).find("unsigned int __hadd(int ")) != StringRef::npos;)
    header.erase(at, StringRef("unsigned ").size());
  return header;
}

} // namespace bcresolve::source
