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

} // namespace

std::string withKnownFaultsCured(std::string header) {
  Cures cures;
  addHalfConversions(cures);
  addHalfComparisons(cures);
  for (const auto &[signature, result] : cures) {
    const size_t start = StringRef(header).find(" " + signature);
    if (start == StringRef::npos)
      continue;
    const size_t body = header.find_first_of("{;", start);
    if (body != std::string::npos && header[body] == '{')
      header.insert(body + 1, compose(" return {0};", result));
  }
  return header;
}

} // namespace bcresolve::source
