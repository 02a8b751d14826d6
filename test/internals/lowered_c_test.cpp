// What C's complex and memory functions compute once lowered, called as clang calls them.
#include "lowered_run.h"

#include <complex>

namespace bcresolve::test {
namespace {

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
  runLowered(fromC(declarations + "__attribute__((amdgpu_kernel)) void k(C *p) {\n" + body + "}"),
             "6.4.3", 1, values);
  for (const auto &[index, each] : llvm::enumerate(expected)) {
    INFO(each.first << suffix);
    CHECK(abs(values[index] - each.second) <=
          8 * std::numeric_limits<Real>::epsilon() * abs(each.second));
  }
  CHECK(std::isnan(values.back().real()));
}

} // namespace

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
  runLowered(fromC(source), "6.4.3", 1, bytes);
  CHECK(std::string(bytes.begin(), bytes.end()) == "aabcdeghabcdef!.***.....8-+00y3n7+");
}

} // namespace bcresolve::test
