#include "checks/verify.h"

#include "checks/test_data.h"
#include "checks/test_item.h"
#include "launch/launch.h"

#include <cmath>

namespace bcresolve {
namespace {

/// The test kernel takes a fraction of a second; --timeout is for the GPU.
constexpr Seconds workerTimeLimit = std::chrono::minutes(5);

Expected<double>
runTestKernel(StringRef object, const Settings &settings, RanOn ranOn,
              llvm::function_ref<Expected<LaunchResult>(const KernelCode &, Launch)> run) {
  Expected<std::vector<KernelCode>> codes =
      findKernel(Input::of("the test kernel", object.str()), "bcresolve_test");
  if (!codes)
    return codes.takeError();
  std::string buffer = makeTestBuffer();
  const Launch launch{{TEST_GROUPS_X, TEST_GROUPS_Y, TEST_GROUPS_Z},
                      {TEST_SIZE_X, TEST_SIZE_Y, TEST_SIZE_Z},
                      {HostBuffer{buffer.data(), buffer.size(), /*isWritable=*/true}}};
  if (Error error = run(codes->front(), launch).takeError())
    return error;
  return judgeTestBuffer(buffer, settings, ranOn);
}

Check describeLink(const Plan &plan) {
  const auto controls = llvm::count_if(plan.files, [](const PlannedFile &f) { return f.control; });
  std::vector<std::string> parts;
  for (const PlannedFile &file : plan.files)
    if (!file.control)
      parts.push_back(file.name);
  parts.push_back(compose("{0} controls", controls));
  return passed("link", compose("{0} from {1}", listInWords(parts), plan.install->directory));
}

Expected<std::string> describeInspection(StringRef object, const Settings &settings) {
  Expected<CodeObjectFacts> facts =
      inspectCodeObject(object, {settings.target,
                                 settings.isaNumber,
                                 settings.codeObjectVersion,
                                 {{"bcresolve_test.kd", settings.waveSize}}});
  if (!facts)
    return facts.takeError();
  for (const KernelFacts &kernel : facts->kernels)
    if (!kernel.hasBody())
      return fail(
          BCR_ERROR_UNSUPPORTED_FUNCTION,
          compose("the kernel {0} is empty: LLVM dropped a function that it calls", kernel.name),
          compose("use device libraries that support {0}", facts->processor));
  return compose("nothing undefined or dropped; ISA {0}, wave size {1} and version {2} agree",
                 settings.isaNumber, settings.waveSize, facts->codeObjectVersion);
}

class GpuStage {
public:
  GpuStage(const Driver &driver, const Plan &plan, RanOn ranOn)
      : driver_(driver), plan_(plan), ranOn_(ranOn) {}

  Check run(StringRef object, Warnings &warnings) const {
    Expected<HipRuntime> runtime = findHipRuntime(driver_, plan_.install.get());
    if (!runtime) {
      Check check = failed("gpu", runtime.takeError());
      if (check.finding.code == BCR_ERROR_NOT_FOUND)
        check.status = Status::Skipped;
      return check;
    }
    if (runtime->devices.empty())
      return skipped("gpu",
                     compose("{0} finds no GPU: {1}", runtime->describe(), runtime->noDeviceReason),
                     "if this machine has an AMD GPU, `bcresolve doctor` shows why it is not seen");
    if (auto mismatch = compareReleases(driver_.system(), *plan_.install, *runtime))
      warnings.push_back(std::move(*mismatch));
    return launchOnMatchingDevices(*runtime, object);
  }

private:
  Check launchOnMatchingDevices(const HipRuntime &runtime, StringRef object) const {
    const TargetId &target = plan_.settings.target;
    std::vector<std::string> launched;
    for (size_t index = 0; index < runtime.devices.size(); ++index) {
      const std::optional<TargetId> device = parseDevice(runtime.devices[index]);
      if (!device || !target.runsOn(*device))
        continue;
      const std::string name = compose("device {0} ({1})", index, runtime.devices[index]);
      if (Expected<double> outcome = launch(runtime, index, object); !outcome) {
        Check check = failed("gpu", outcome.takeError());
        check.finding.notes.push_back({"on", compose("{0}, with {1}", name, runtime.describe())});
        return check;
      }
      launched.push_back(name);
    }
    if (launched.empty())
      return skipped("gpu",
                     compose("no GPU here runs {0}: HIP reports {1}", target.str(),
                             listInWords(runtime.devices)),
                     "leave out the target to verify this machine's GPUs");
    return passed("gpu", compose("{0} wrote the right values over the sentinel, with {1}",
                                 listInWords(launched), runtime.describe()));
  }

  Expected<double> launch(const HipRuntime &runtime, size_t device, StringRef object) const {
    return runTestKernel(object, plan_.settings, ranOn_,
                         [&](const KernelCode &code, Launch launch) {
                           launch.timeLimit = hipTimeLimit(driver_.options());
                           return launchOnGpu(driver_, runtime, device, code, launch);
                         });
  }

  const Driver &driver_;
  const Plan &plan_;
  const RanOn ranOn_;
};

} // namespace

Check runOnEmulator(const Driver &driver, StringRef object, const Settings &settings) {
  Expected<double> worstUlp =
      runTestKernel(object, settings, RanOn::Emulator, [&](const KernelCode &code, Launch launch) {
        launch.timeLimit = workerTimeLimit;
        return launchOnEmulator(driver, code, launch);
      });
  if (worstUlp)
    return passed("host",
                  compose("on the emulator, sin, pow and erf are within {0:f1} ULP of libm; "
                          "denormals, ids, LDS and waves are right",
                          std::ceil(*worstUlp * 10) / 10));
  Check check = failed("host", worstUlp.takeError());
  if (check.finding.code == BCR_ERROR_NOT_EMULATED)
    return skipped("host", check.finding.message, "verify it on a GPU");
  return check;
}

Expected<Verification> verify(const Driver &driver, StringRef target, Journal &journal) {
  Supervision supervision;
  supervision.timeLimit = workerTimeLimit;
  // A verdict must come from a compile.
  supervision.usesCache = false;
  Job job{Product::Bitcode, {Input::of("the test kernel", std::string(testKernelSource()))}};
  if (!target.empty())
    job.targets = {target.str()};
  Expected<Artefacts> linked = driver.run(job, journal, supervision);
  if (!linked)
    return linked.takeError();
  const Plan &plan = linked->targets.front().plan;

  Verdict verdict;
  std::vector<Check> &stages = verdict.checks;
  stages.push_back(describeLink(plan));
  job.product = Product::CodeObject;
  std::string object;
  if (Expected<Artefacts> compiled = driver.run(job, journal, supervision)) {
    journal = std::move(compiled->targets.front().journal);
    object = *compiled->bytes;
    stages.push_back(
        passed("compile", compose("a code object of {0} bytes{1}", object.size(),
                                  driver.options().quick == true ? ", the quick way" : "")));
    Expected<std::string> inspection = describeInspection(object, plan.settings);
    stages.push_back(inspection ? passed("inspect", *inspection)
                                : failed("inspect", inspection.takeError()));
  } else {
    stages.push_back(failed("compile", compiled.takeError()));
    stages.push_back(skipped("inspect", "there is no code object"));
  }
  const bool isSound = !verdict.any(Status::Failed);
  const char *const nothingToRun = "there is no sound code object to launch";
  stages.push_back(isSound ? runOnEmulator(driver, object, plan.settings)
                           : skipped("host", nothingToRun));
  const RanOn ranOn =
      stages.back().status == Status::Passed ? RanOn::GpuAfterEmulatorPassed : RanOn::Gpu;
  stages.push_back(isSound ? GpuStage(driver, plan, ranOn).run(object, journal.warnings)
                           : skipped("gpu", nothingToRun));
  verdict.ranOnGpu = stages.back().status == Status::Passed;
  return Verification{std::move(linked->targets.front()), std::move(verdict)};
}

} // namespace bcresolve
