#include "verify/test_data.h"

#include "verify/test_item.h"
#include "verify/ulp.h"

#include <llvm/Support/Format.h>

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

// No input or result is subnormal, so the outcome does not depend on the denormal mode.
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
  return item;
}

std::string number(long double value) {
  return compose("{0}", llvm::format("%.9Lg", value));
}

class Judgement {
public:
  explicit Judgement(const Settings &settings) : settings_(settings) {}

  void judgeItem(unsigned index, const test_item &got, WaveSums waveSums) {
    const test_item given = makeItem(index);
    judgeMaths<float>("f32", given.x32, given.y32, got.sin32, got.pow32, got.erf32);
    judgeMaths<double>("f64", given.x64, given.y64, got.sin64, got.pow64, got.erf64);

    const unsigned local = index % TEST_GROUP_SIZE;
    const auto judgeId = [&](const char *name, uint32_t value, unsigned expected,
                             const char *cause) {
      if (value != expected)
        record(compose("{0} of work-item {1} is {2}, not {3}", name, index, value, expected),
               cause);
    };
    const char *abi = "the ABI constant does not suit the code object version";
    judgeId("the global id", got.global_id, index, abi);
    judgeId("the local id", got.local_id, local, abi);
    judgeId("the group id", got.group_id, index / TEST_GROUP_SIZE, abi);
    judgeId("the local size", got.local_size, TEST_GROUP_SIZE, abi);
    judgeId("the group count", got.group_count, TEST_GROUP_COUNT, abi);
    judgeId("the global size", got.global_size, itemCount, abi);
    const unsigned wave = settings_.waveSize;
    if (waveSums == WaveSums::Expected)
      judgeId("the wave sum", got.wave_sum, (local / wave * wave * wave) + (wave * (wave + 1) / 2),
              "the wave size or the ISA number does not suit the GPU");
  }

  Expected<double> result() const {
    if (wrongCount_ == 0)
      return worstUlp_;
    return fail(
        BCR_ERROR_INTERNAL,
        compose("{0} wrong value{1}; {2}", wrongCount_, wrongCount_ == 1 ? "" : "s", firstWrong_),
        compose("this is what happens when {0}:\nreinstall the device libraries, from the "
                "same ROCm release as the runtime",
                likelyCause_));
  }

private:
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
    if (error <= limit)
      worstUlp_ = std::max(worstUlp_, error);
    else
      recordValue(call, got, exact,
                  allFinite ? "unsafe maths is linked in by mistake, or the library is damaged"
                            : "finite-only maths is linked in by mistake");
  }

  void recordValue(const std::string &call, long double got, long double exact, const char *cause) {
    record(compose("{0} is {1}, not {2}", call, number(got), number(exact)), cause);
  }

  void record(std::string description, const char *cause) {
    if (wrongCount_++ > 0)
      return;
    firstWrong_ = std::move(description);
    likelyCause_ = cause;
  }

  const Settings &settings_;
  double worstUlp_ = 0;
  unsigned wrongCount_ = 0;
  std::string firstWrong_;
  const char *likelyCause_ = "";
};

} // namespace

StringRef testKernelSource() {
  return
#include "test_kernel.ll.inc"
      ;
}

std::string makeTestBuffer() {
  std::string buffer;
  for (unsigned index = 0; index < itemCount; ++index) {
    const test_item item = makeItem(index);
    buffer.append(reinterpret_cast<const char *>(&item), sizeof item);
  }
  return buffer;
}

Expected<double> judgeTestBuffer(StringRef buffer, const Settings &settings, WaveSums waveSums) {
  if (buffer.size() != itemCount * sizeof(test_item))
    return fail(BCR_ERROR_CHILD_PROCESS, "the kernel's buffer came back with the wrong size",
                "reinstall libbcresolve: its child programs may be from another release");
  Judgement judgement(settings);
  unsigned untouched = 0;
  for (unsigned index = 0; index < itemCount; ++index) {
    const StringRef bytes = buffer.substr(index * sizeof(test_item), sizeof(test_item));
    test_item item;
    std::memcpy(&item, bytes.data(), sizeof item);
    untouched += bytes.find_first_not_of(sentinelByte, firstOutput) == StringRef::npos;
    judgement.judgeItem(index, item, waveSums);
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
