// What lowered code computes: it is linked with real libraries, run on the CPU and judged by glibc.
#include "../sweep/known_deviations.h"
#include "../sweep/maths_inputs.h"
#include "driver/module_io.h"
#include "link/lowering.h"
#include "os/process.h"
#include "resolver/engine.h"
#include "testing.h"
#include "verify/ulp.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include <complex>
#include <cstring>

namespace bcresolve::test {
namespace {

using sweep::Exact;
using sweep::Item;

constexpr size_t groupSize = 256;
/// Every pair of the edge values, and then some.
constexpr size_t itemsPerCase = 8 * groupSize;

/// Lowers as for LLVM 15, whose back end needs the most, links, and runs `k` over `buffer`.
template <typename Element>
void runOnCpu(const std::string &source, const std::string &release, size_t items,
              std::vector<Element> &buffer) {
  Expected<ParsedModule> module = ParsedModule::parse(source, "kernel");
  if (!module)
    FAIL(takeDiagnostic(module.takeError()).render());
  Settings settings;
  settings.target.processor = *findProcessor("gfx906");
  lower(module->get(), settings, {/*lowersIntrinsics=*/true, /*suppliesCNames=*/true, 15});
  // The CPU's own libm must not get the chance to answer.
  for (const llvm::Function &function : module->get())
    if (function.isDeclaration() && !startsWith(function.getName(), "llvm.amdgcn.") &&
        !startsWith(function.getName(), "llvm.mem") && function.getName() != "llvm.smin.i64" &&
        function.getName() != "llvm.smax.i64")
      CHECK_THAT(function.getName().str(), mentions("__ocml_"));

  Request request;
  request.daz = false;
  Journal journal;
  const Engine engine(System({}), {deviceLibraries(release), ""}, request);
  if (Error error = engine.link(module->get(), "gfx906", ForeignSymbols::Warn, journal).takeError())
    FAIL(takeDiagnostic(std::move(error)).render());
  const StringRef bytes(reinterpret_cast<const char *>(buffer.data()),
                        buffer.size() * sizeof(Element));
  const size_t size = std::min(items, groupSize);
  Expected<Records> reply =
      runChild({parentPath(childProgram("bcresolve-worker")), {}},
               {"bcresolve-worker",
                {"run", "k", std::to_string(items / size), std::to_string(size)},
                {module->bitcode(), bytes},
                Seconds(300),
                "the run",
                ""});
  if (!reply)
    FAIL(takeDiagnostic(reply.takeError()).render());
  if (const std::string *problem = reply->first("error"))
    FAIL(*problem);
  std::memcpy(buffer.data(), reply->first("buffer")->data(), bytes.size());
}

enum class Form { Libm, Intrinsic, VectorIntrinsic, ConstrainedIntrinsic };

/// The items hold Real, and the code computes in this, which may be narrower.
struct FloatType {
  const char *name;
  const char *suffix;
  const char *libmSuffix;
  bool isHalf() const { return StringRef(name) == "half"; }
};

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

/// A function that applies `name` to one item. `declarations` gets what it calls.
std::string caseFor(StringRef name, StringRef shape, Form form, FloatType type, const char *carrier,
                    std::string &declarations) {
  const bool isVector = form == Form::VectorIntrinsic;
  const auto scalarOf = [&](char kind) { return llvm::toLower(kind) == 'i' ? "i32" : type.name; };
  const auto typeOf = [&](char kind) {
    return isVector ? compose("<3 x {0}>", scalarOf(kind)) : scalarOf(kind);
  };
  const bool isConstrained = form == Form::ConstrainedIntrinsic;
  std::string text = compose("define internal void @case.{0}(ptr addrspace(1) %item) {1} {{\n",
                             name, isConstrained ? "strictfp" : "");
  for (unsigned field = 0; field < 7; ++field)
    text +=
        compose("%field{0} = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 {0}\n", field);

  const char second = llvm::isUpper(shape.back()) ? shape.back() : '\0';
  std::vector<std::string> types, arguments;
  const auto pass = [&](const std::string &parameter, const std::string &value) {
    types.push_back(parameter);
    arguments.push_back(parameter + " " + value);
  };
  for (const auto &[index, kind] : llvm::enumerate(shape.drop_front().drop_back(second ? 1 : 0))) {
    text += kind == 'i' ? compose("%in{0} = load i32, ptr addrspace(1) %field5\n", index)
                        : compose("%wide{0} = load {1}, ptr addrspace(1) %field{0}\n"
                                  "%in{0} = {2} {1} %wide{0} to {3}\n",
                                  index, carrier, type.isHalf() ? "fptrunc" : "bitcast", type.name);
    if (!isVector || (name == "powi" && kind == 'i')) {
      pass(scalarOf(kind), compose("%in{0}", index));
      continue;
    }
    text += compose("%lanes{0} = insertelement {1} zeroinitializer, {2} %in{0}, i32 1\n", index,
                    typeOf(kind), scalarOf(kind));
    pass(typeOf(kind), compose("%lanes{0}", index));
  }

  std::string result = typeOf(shape.front());
  std::string callee = (isConstrained ? "llvm.experimental.constrained." : "llvm.") + name.str();
  if (isConstrained) {
    pass("metadata", R"(!"round.tonearest")");
    pass("metadata", R"(!"fpexcept.strict")");
  }
  std::string after = compose("%first = freeze {0} %result\n", result);
  const auto passPointer = [&](const char *value, char kind) {
    text += compose("{0}.slot = alloca {1}, addrspace(5)\n"
                    "{0}.at = addrspacecast ptr addrspace(5) {0}.slot to ptr\n",
                    value, typeOf(kind));
    pass("ptr", compose("{0}.at", value));
    return compose("{0} = load {1}, ptr {0}.at\n", value, typeOf(kind));
  };
  if (form == Form::Libm) {
    callee =
        name == "lgamma_r" ? compose("lgamma{0}_r", type.libmSuffix) : name.str() + type.libmSuffix;
    if (startsWith(name, "sincos")) {
      result = "void";
      after = passPointer("%first", 'r');
    }
    after += second ? passPointer("%second", second) : "";
  } else if (second) {
    result = compose("{{ {0}, {1} }", result, typeOf(second));
    after = compose("%first = extractvalue {0} %result, 0\n%second = extractvalue {0} %result, 1\n",
                    result);
  }
  // LLVM's parser gives an intrinsic the suffixes of its types.
  if (form == Form::Libm)
    declarations += compose("declare {0} @{1}({2})\n", result, callee, llvm::join(types, ", "));
  text += callee == "llvm.fmod"
              ? compose("%result = frem {0}, {1}\n", arguments[0], isVector ? "%lanes1" : "%in1")
              : compose("{0}call {1} @{2}({3})\n", result == "void" ? "" : "%result = ", result,
                        callee, llvm::join(arguments, ", "));
  text += after;

  const auto store = [&](const char *value, char kind, unsigned field) {
    text += isVector ? compose("{0}.lane = extractelement {1} {0}, i32 1\n", value, typeOf(kind))
                     : compose("{0}.lane = freeze {1} {0}\n", value, typeOf(kind));
    text += llvm::toLower(kind) == 'i'
                ? compose("store i32 {0}.lane, ptr addrspace(1) %field6\n", value)
                : compose("{0}.wide = {1} {2} {0}.lane to {3}\n"
                          "store {3} {0}.wide, ptr addrspace(1) %field{4}\n",
                          value, type.isHalf() ? "fpext" : "bitcast", type.name, carrier, field);
  };
  store("%first", shape.front(), 3);
  if (second)
    store("%second", second, 4);
  return text + "ret void\n}\n";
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

/// The IR that clang makes of C source, with every library function left as a call.
std::string fromC(const std::string &source) {
  const Outcome outcome =
      run({systemProgram("clang-22"), "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib",
           "-mcode-object-version=5", "-fno-builtin", "-S", "-emit-llvm", "-xc", "-", "-o", "-"},
          {}, source);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

template <typename Real> void checkComplexFunctions(const char *real, const char *suffix) {
  using Complex = std::complex<Real>;
  const Complex z(0.75, -1.5);
  const std::pair<const char *, Complex> expected[] = {
      {"cacos", acos(z)}, {"cacosh", acosh(z)}, {"casin", asin(z)}, {"casinh", asinh(z)},
      {"catan", atan(z)}, {"catanh", atanh(z)}, {"ccos", cos(z)},   {"ccosh", cosh(z)},
      {"cexp", exp(z)},   {"clog", log(z)},     {"csin", sin(z)},   {"csinh", sinh(z)},
      {"csqrt", sqrt(z)}, {"ctan", tan(z)},     {"ctanh", tanh(z)}, {"cabs", abs(z)}};
  std::string declarations =
      compose("typedef _Complex {0} C;\n{0} nan{1}(const char *);\n", real, suffix);
  std::string body = compose("p[{0}] = nan{1}(\"\");\n", std::size(expected), suffix);
  for (const auto &[index, each] : llvm::enumerate(expected)) {
    declarations += compose("{0} {1}{2}(C);\n", StringRef(each.first) == "cabs" ? real : "C",
                            each.first, suffix);
    body += compose("p[{0}] = {1}{2}(p[{0}]);\n", index, each.first, suffix);
  }
  std::vector<Complex> values(std::size(expected) + 1, z);
  runOnCpu(fromC(declarations + "__attribute__((amdgpu_kernel)) void k(C *p) {\n" + body + "}"),
           "6.4.3", 1, values);
  for (const auto &[index, each] : llvm::enumerate(expected)) {
    INFO(each.first << suffix);
    CHECK(abs(values[index] - each.second) <=
          8 * std::numeric_limits<Real>::epsilon() * abs(each.second));
  }
  CHECK(std::isnan(values.back().real()));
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

TEST_CASE("C's complex functions get their numbers as clang passes them") {
  checkComplexFunctions<float>("float", "f");
  checkComplexFunctions<double>("double", "");
}

TEST_CASE("the mem functions, and a pointer to one of C's functions, do what C says") {
  const std::string source = R"(
    typedef unsigned long size_t;
    void *memcpy(void *, const void *, size_t), *mempcpy(void *, const void *, size_t);
    void *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
    void *memchr(const void *, int, size_t);
    int memcmp(const void *, const void *, size_t), bcmp(const void *, const void *, size_t);
    double cbrt(double);
    static char sign(int n) { return n < 0 ? '-' : n > 0 ? '+' : '0'; }
    __attribute__((amdgpu_kernel)) void k(char *p) {
      char *out = p + 24;
      *out++ = '0' + ((char *)memcpy(p + 8, p, 4) - p);
      *(char *)mempcpy(p + 12, p + 4, 2) = '!';
      memmove(p + 1, p, 5);
      memset(p + 16, 0x100 + '*', 3);
      *out++ = sign(memcmp(p, p + 1, 3));
      *out++ = sign(memcmp("\x80", "\x7f", 1));
      *out++ = sign(memcmp("abc", "abd", 2));
      *out++ = sign(memcmp("a", "b", 0));
      *out++ = bcmp("abc", "abd", 3) ? 'y' : 'n';
      *out++ = '0' + ((char *)memchr(p, 'c', 8) - p);
      *out++ = memchr(p, 'c', 3) ? 'y' : 'n';
      double (*volatile root)(double) = cbrt;
      int (*volatile compare)(const void *, const void *, size_t) = memcmp;
      *out++ = '0' + (int)(root(343) + 0.5);
      *out++ = sign(compare("b", "a", 1));
    })";
  const std::string before = "abcdefgh..........................";
  std::vector<char> bytes(before.begin(), before.end());
  runOnCpu(fromC(source), "6.4.3", 1, bytes);
  CHECK(std::string(bytes.begin(), bytes.end()) == "aabcdeghabcdef!.***.....8-+00y3n7+");
}

} // namespace bcresolve::test
