#include "checks/test_data.h"

#include "checks/test_item.h"
#include "checks/ulp.h"

#include <llvm/Support/Format.h>

#include <cfenv>
#include <cmath>
#include <cstring>
#include <limits>

namespace bcresolve {
namespace {

constexpr unsigned itemCount = TEST_GROUP_COUNT * TEST_GROUP_SIZE;
constexpr char sentinelByte = '\xA5';
constexpr size_t firstOutput = offsetof(test_item, sin64);
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

// None of these, and none of their results, is subnormal.
constexpr std::pair<double, double> edgeInputs[] = {
    // Wrong under finite-only maths.
    {infinity, 2},
    {-infinity, 3},
    {notANumber, 2},
    {notANumber, 0},
    {1, notANumber},
    {-1, infinity},
    {0.5, -infinity},
    {0.0, -1},
    {-2, 0.5},
    // Wrong under unsafe maths.
    {8.10669e19, -1.84662},
    {3.7e-18, -1.93},
    {1.0001, 700000},
    // Signs, and the reduction of huge arguments.
    {0.0, 2},
    {-0.0, 3},
    {-2, 3},
    {-2, 4},
    {1e22, 1},
    {-3e38, 1},
    {1e-20, 1},
    {3.14159265358979, 2},
};

test_item makeItem(unsigned index) {
  test_item item;
  std::memset(&item, sentinelByte, sizeof item);
  if (index < std::size(edgeInputs)) {
    std::tie(item.x64, item.y64) = edgeInputs[index];
  } else {
    // Multiples of irrational numbers spread evenly: x from 2^-7 to 2^7, y from -8 to 8.
    const double first = std::fmod(index * 0.6180339887498949, 1.0);
    const double second = std::fmod(index * 0.4142135623730951, 1.0);
    const bool negative = index % 4 == 0;
    item.x64 = (negative ? -1 : 1) * std::exp2(14 * first - 7);
    item.y64 = negative ? std::round(16 * second - 8) : 16 * second - 8;
  }
  item.x32 = static_cast<float>(item.x64);
  item.y32 = static_cast<float>(item.y64);
  // Few enough digits that the products are exact.
  const double digits = 1 + (index % 64 / 64.0);
  item.exponent64 = -710 - (10 * digits);
  item.exponent32 = static_cast<float>(-84 - (5 * digits));
  item.small64 = digits * std::numeric_limits<double>::min();
  item.small32 = static_cast<float>(digits) * std::numeric_limits<float>::min();
  item.subnormal32 = item.small32 / 256;
  item.seed = (index + 1) * 2654435761U;
  return item;
}

std::string number(long double value) {
  return compose("{0}", llvm::format("%.9Lg", value));
}

/// A host built with -ffast-math flushes denormals in all its threads, which would spoil the judge.
class OwnFloatingPointMode {
public:
  OwnFloatingPointMode() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~OwnFloatingPointMode() { std::fesetenv(&hosts_); }

private:
  std::fenv_t hosts_ = {};
};

class Judgement {
public:
  Judgement(const Settings &settings, RanOn ranOn) : settings_(settings), ranOn_(ranOn) {}

  void judgeItem(unsigned index, const test_item &got) {
    const test_item given = makeItem(index);
    if (index < TEST_MATHS_ITEMS) {
      judgeMaths<float>("f32", given.x32, given.y32, got.sin32, got.pow32, got.erf32);
      judgeMaths<double>("f64", given.x64, given.y64, got.sin64, got.pow64, got.erf64);
      judgeDenormals(given, got);
    }
    judgeIds(index, got);
    judgeWord("the word from scratch memory", index, got.from_scratch,
              given.seed + (given.seed % TEST_SCRATCH_WORDS), "scratch memory is set up wrongly");
    const unsigned local = index % TEST_GROUP_SIZE;
    judgeWord("the word from LDS", index, got.from_lds,
              makeItem(index - local + (TEST_GROUP_SIZE - 1 - local)).seed,
              "LDS is set up wrongly, or the barrier does not hold the waves");
    const unsigned wave = settings_.waveSize;
    judgeWord("the wave sum", index, got.wave_sum,
              (local / wave * wave * wave) + (wave * (wave + 1) / 2),
              "the wave size or the ISA number does not suit the chip");
  }

  Expected<double> result() const {
    if (wrongCount_ == 0)
      return worstUlp_;
    return fail(
        BCR_ERROR_INTERNAL,
        compose("{0} wrong value{1}; {2}", wrongCount_, wrongCount_ == 1 ? "" : "s", firstWrong_),
        ranOn_ == RanOn::GpuAfterEmulatorPassed
            ? compose("the same code has just passed on the emulator, so suspect the runtime, the "
                      "driver or the chip:\nunset HSA_OVERRIDE_GFX_VERSION if it is set, and look "
                      "for amdgpu errors in `dmesg`{0}",
                      gpuCause_ ? compose(".\nThis is what happens when {0}", gpuCause_) : "")
            : compose("this is what happens when {0}:\nreinstall the device libraries, from the "
                      "same ROCm release as the runtime",
                      libraryCause_ ? libraryCause_ : gpuCause_));
  }

private:
  void judgeWord(StringRef name, unsigned index, uint32_t got, uint32_t expected,
                 const char *gpuCause, const char *libraryCause = nullptr) {
    if (got != expected)
      record(compose("{0} of work-item {1} is {2}, not {3}", name, index, got, expected),
             libraryCause, gpuCause);
  }

  void judgeIds(unsigned index, const test_item &item) {
    constexpr unsigned sizes[] = {TEST_SIZE_X, TEST_SIZE_Y, TEST_SIZE_Z};
    constexpr unsigned counts[] = {TEST_GROUPS_X, TEST_GROUPS_Y, TEST_GROUPS_Z};
    unsigned locals = index % TEST_GROUP_SIZE;
    unsigned groups = index / TEST_GROUP_SIZE;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const auto judge = [&](const char *name, uint32_t got, uint32_t expected) {
        if (got != expected)
          judgeWord(compose("the {0} in {1}", name, "xyz"[dimension]), index, got, expected,
                    "the runtime lays out a launch otherwise than the code object version says",
                    "the ABI constant does not suit the code object version");
      };
      const unsigned size = sizes[dimension];
      const unsigned count = counts[dimension];
      const auto &got = item.ids[dimension];
      judge("global id", got.global_id, (groups % count * size) + (locals % size));
      judge("local id", got.local_id, locals % size);
      judge("group id", got.group_id, groups % count);
      judge("local size", got.local_size, size);
      judge("group count", got.group_count, count);
      judge("global size", got.global_size, count * size);
      locals /= size;
      groups /= count;
    }
  }

  void judgeDenormals(const test_item &given, const test_item &got) {
    const bool flushes64 = settings_.daz && settings_.flushesAllTypes;
    judgeTinyExp("exp_f32", given.exponent32, got.exp32, settings_.daz);
    judgeTinyExp("exp_f64", given.exponent64, got.exp64, flushes64);
    judgeProduct("f32", given.small32, 0x1p-4L, got.shrunk32, settings_.daz);
    judgeProduct("f32", given.subnormal32, 0x1p30L, got.grown32, settings_.daz);
    judgeProduct("f64", given.small64, 0x1p-4L, got.shrunk64, flushes64);
  }

  /// A library may flush its result if denormals are flushed, but need not.
  template <typename Real>
  void judgeTinyExp(const char *name, long double x, Real got, bool mayFlush) {
    if (settings_.unsafeMath || (mayFlush && got == 0) || ulpError(got, std::exp(x)) <= 3)
      return;
    record(describe(compose("{0}({1})", name, number(x)), got, std::exp(x)),
           got == 0 ? "denormal flushing is linked in by mistake" : "the library is damaged",
           got == 0 ? wrongDenormalMode : nullptr);
  }

  void judgeProduct(const char *type, long double x, long double factor, long double got,
                    bool flushes) {
    const long double expected = flushes ? 0 : x * factor;
    if (got != expected)
      record(describe(compose("{0} * {1} in {2}", number(x), number(factor), type), got, expected),
             nullptr, wrongDenormalMode);
  }

  template <typename Real>
  void judgeMaths(const char *type, long double x, long double y, Real sine, Real power, Real erf) {
    const auto call = [&](const char *name, bool takesY) {
      return compose("{0}_{1}({2}{3})", name, type, number(x), takesY ? ", " + number(y) : "");
    };
    // The limits are OpenCL's; under unsafe maths, its relaxed ones, over their smaller domains.
    if (!settings_.unsafeMath) {
      judgeValue(call("sin", false), std::isfinite(x), sine, std::sin(x), 4);
      judgeValue(call("pow", true), std::isfinite(x + y), power, std::pow(x, y), 16);
    } else {
      if (std::fabs(x) <= M_PI && !(std::fabs(sine - std::sin(x)) <= 0x1p-11))
        recordValue(call("sin", false), sine, std::sin(x), "the library is damaged");
      if (x > 0 && std::isfinite(x + y) && std::fabs(y) < 100)
        judgeValue(call("pow", true), true, power, std::pow(x, y), 8192);
    }
    judgeValue(call("erf", false), std::isfinite(x), erf, std::erf(x), 16);
  }

  template <typename Real>
  void judgeValue(const std::string &call, bool finiteInputs, Real got, long double exact,
                  double limit) {
    const bool allFinite = finiteInputs && std::isfinite(static_cast<Real>(exact));
    if (settings_.finiteOnly && !allFinite)
      return;
    const double error = ulpError(got, exact);
    if (exact == 0 && got == 0 && std::signbit(got) != std::signbit(exact) && !settings_.unsafeMath)
      recordValue(call, got, exact, "the library loses the sign of zero");
    else if (error <= limit)
      worstUlp_ = std::max(worstUlp_, error);
    else
      recordValue(call, got, exact,
                  allFinite ? "unsafe maths is linked in by mistake, or the library is damaged"
                            : "finite-only maths is linked in by mistake");
  }

  static std::string describe(const std::string &call, long double got, long double exact) {
    return compose("{0} is {1}, not {2}", call, number(got), number(exact));
  }

  void recordValue(const std::string &call, long double got, long double exact, const char *cause) {
    record(describe(call, got, exact), cause, nullptr);
  }

  /// At least one of the causes is given.
  void record(std::string description, const char *libraryCause, const char *gpuCause) {
    if (wrongCount_++ > 0)
      return;
    firstWrong_ = std::move(description);
    libraryCause_ = libraryCause;
    gpuCause_ = gpuCause;
  }

  static constexpr const char *wrongDenormalMode = "the kernel runs in the wrong denormal mode";

  const Settings &settings_;
  const RanOn ranOn_;
  double worstUlp_ = 0;
  unsigned wrongCount_ = 0;
  std::string firstWrong_;
  const char *libraryCause_ = nullptr;
  const char *gpuCause_ = nullptr;
};

} // namespace

StringRef testKernelSource() {
  return
#include "test_kernel.ll.inc"
      ;
}

std::string makeTestBuffer() {
  const OwnFloatingPointMode mode;
  std::string buffer;
  for (unsigned index = 0; index < itemCount; ++index) {
    const test_item item = makeItem(index);
    buffer.append(reinterpret_cast<const char *>(&item), sizeof item);
  }
  return buffer;
}

Expected<double> judgeTestBuffer(StringRef buffer, const Settings &settings, RanOn ranOn) {
  if (buffer.size() != itemCount * sizeof(test_item))
    return fail(BCR_ERROR_CHILD_PROCESS, "the kernel's buffer came back with the wrong size",
                "reinstall libbcresolve: its child programs may be from another release");
  const OwnFloatingPointMode mode;
  Judgement judgement(settings, ranOn);
  unsigned untouched = 0;
  for (unsigned index = 0; index < itemCount; ++index) {
    const StringRef bytes = buffer.substr(index * sizeof(test_item), sizeof(test_item));
    test_item item;
    std::memcpy(&item, bytes.data(), sizeof item);
    untouched += bytes.find_first_not_of(sentinelByte, firstOutput) == StringRef::npos;
    judgement.judgeItem(index, item);
  }
  if (untouched > 0)
    return fail(
        BCR_ERROR_INTERNAL,
        compose("the launch reported success, but {0} of {1} work-items left the sentinel in "
                "place",
                untouched, itemCount),
        "the kernel did not run: look for amdgpu errors in `dmesg`, and unset\n"
        "HSA_OVERRIDE_GFX_VERSION if it is set");
  return judgement.result();
}

} // namespace bcresolve
