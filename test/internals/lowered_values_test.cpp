// What lowered maths computes on the emulator, judged by glibc.
#include "../sweep/maths_inputs.h"
#include "checks/ulp.h"
#include "link/maths_table.h"
#include "lowered_run.h"
#include "maths_case.h"

namespace bcresolve::test {
namespace {

using sweep::Format;
using sweep::Item;

/// Every pair of the edge values, and then some.
constexpr size_t itemsPerCase = 8 * groupSize;

bool isAmong(StringRef name, StringRef words) {
  return llvm::is_contained(splitAt(words, ' '), name);
}

bool isLowered(StringRef name, Form form, const Format &type) {
  // lowered_c_test.cpp has the complex functions and nan.
  if (form == Form::Libm)
    return findLibmName(compose("{0}{1}", name == "lgamma_r" ? "lgammaf_r" : name,
                                name == "lgamma_r" ? "" : "f")) &&
           name != "nan" &&
           !isAmong(name, "cabs cacos cacosh casin casinh catan catanh ccos ccosh cexp clog csin "
                          "csinh csqrt ctan ctanh");
  if (form == Form::ConstrainedIntrinsic)
    return isAmong(name,
                   "acos asin atan atan2 cos cosh exp log log10 pow powi sin sinh tan tanh") ||
           (!type.isHalf() && isAmong(name, "exp2 log2"));
  return isAmong(name, "acos asin atan atan2 cos cosh exp exp10 fmod frexp ldexp llrint llround "
                       "lrint lround modf pow powi roundeven sin sincos sincospi sinh tan tanh") ||
         isAmong(name, type.isHalf() ? "nearbyint" : "exp2 log log10 log2 sqrt");
}

void checkEveryFunction(const Format &format) {
  const std::string release = GENERATE("5.2.3", "6.4.3", "10.1");
  const Form form =
      GENERATE(Form::Libm, Form::Intrinsic, Form::VectorIntrinsic, Form::ConstrainedIntrinsic);
  std::vector<sweep::MathsFunction> functions = sweep::mathsFunctions();
  llvm::erase_if(functions, [&](const auto &each) { return !isLowered(each.name, form, format); });
  REQUIRE(functions.size() >= 15);

  std::string source = compose("%item = type {0}\n", sweep::itemType);
  std::string kernel = compose(R"(define amdgpu_kernel void @k(ptr addrspace(1) %items) {{
    %lane = call i32 @llvm.amdgcn.workitem.id.x()
    %group = call i32 @llvm.amdgcn.workgroup.id.x()
    %first = mul i32 %group, {0}
    %id = add i32 %first, %lane
    %mine = getelementptr %item, ptr addrspace(1) %items, i32 %id
    )",
                               groupSize);
  std::vector<Item> items;
  for (const sweep::MathsFunction &function : functions) {
    const std::string body = caseFor(function.name, function.shape, form, format, source);
    source += body;
    kernel += compose("%at.{0} = getelementptr %item, ptr addrspace(1) %mine, i32 {1}\n"
                      "call void @case.{0}(ptr addrspace(1) %at.{0})\n",
                      function.name, items.size());
    std::vector<Item> inputs = sweep::makeInputs(format, itemsPerCase, /*seed=*/1);
    sweep::adaptInputs(function, inputs);
    llvm::append_range(items, inputs);
  }
  runLowered(source + kernel + "ret void\n}\n", release, itemsPerCase, items);

  for (const auto &[index, function] : llvm::enumerate(functions)) {
    std::string fault;
    for (const Item &item : ArrayRef(items).slice(index * itemsPerCase, itemsPerCase))
      if (fault.empty())
        fault = sweep::faultIn(item, function, format);
    CAPTURE(release, form, function.name);
    CHECK_THAT(fault, isEmpty());
  }
}

} // namespace

TEST_CASE("lowered f16 maths is within OpenCL's limits", "[uninstrumented]") {
  checkEveryFunction(sweep::halfFormat);
}

TEST_CASE("lowered f32 maths is within OpenCL's limits") {
  checkEveryFunction(sweep::singleFormat);
}

TEST_CASE("lowered f64 maths is within OpenCL's limits", "[uninstrumented]") {
  checkEveryFunction(sweep::doubleFormat);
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
  runLowered(R"(define amdgpu_kernel void @k(ptr addrspace(1) %powers) {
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
