#include "launch/launch.h"

#include "launch/dispatch.h"
#include "launch/launcher.h"
#include "plan/releases.h"
#include "plan/settings.h"
#include "support/options.h"
#include "target/machine.h"

#include <cmath>

namespace bcresolve {
namespace {

constexpr const char *driverAdvice =
    "look for amdgpu errors in `dmesg`, and unset HSA_OVERRIDE_GFX_VERSION if it is set";

Expected<BufferCopies> copyBuffers(const KernelFacts &kernel, const Launch &launch) {
  if (Error error = checkShape(kernel, launch))
    return error;
  return BufferCopies::make(kernel, launch.arguments);
}

/// With the last lines that the kernel printed, since a failed assert says its piece that way.
Error failureIn(const Executed &reply, std::string fix) {
  Diagnostic error{reply.code, reply.error, std::move(fix)};
  constexpr size_t shownBytes = 4096, shownLines = 8;
  std::vector<StringRef> lines = textLines(StringRef(reply.output).take_back(shownBytes));
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  for (const StringRef line : ArrayRef(lines).take_back(shownLines))
    error.notes.push_back({"printed", line.str()});
  return fail(std::move(error));
}

std::string adviceForEmulator(const Executed &reply) {
  if (reply.ranOutOfTime)
    return "look for a loop that never ends; if the kernel is only slow, raise " +
           optionName(&Options::timeout);
  switch (reply.code) {
  case BCR_ERROR_KERNEL_FAULT:
    return "check the kernel, its arguments and the size of the grid; with debug information, the\n"
           "message has the source line";
  case BCR_ERROR_NOT_EMULATED:
    return "run it on a GPU, or compile it for another chip";
  case BCR_ERROR_INVALID_MODULE:
  case BCR_ERROR_INVALID_ARGUMENT:
    return "copy the code object, or make it again";
  case BCR_ERROR_OUT_OF_MEMORY:
    return shortageAdvice;
  default:
    return "report this to the libbcresolve project, with the code object";
  }
}

std::string adviceForGpu(const Executed &reply, const CodeObjectFacts &object, StringRef device) {
  if (reply.code == BCR_ERROR_KERNEL_FAULT)
    return compose("run it on the emulator, which says where a kernel goes wrong; if it passes "
                   "there,\n{0}",
                   driverAdvice);
  if (!reply.wasLoading || object.codeObjectVersion == oldestCodeObjectVersion)
    return driverAdvice;
  if (endsWith(object.processor, "-generic"))
    return compose("this runtime may be too old for generic targets, as HIP 6.3 is: use a\n"
                   "newer one, or the target {0}",
                   device);
  return compose("this runtime may be too old for code object version {0}: pass\n"
                 "{2} {1}, or use the runtime of the libraries' own ROCm",
                 object.codeObjectVersion, oldestCodeObjectVersion,
                 optionName(&Options::codeObjectVersion));
}

Expected<LaunchResult> conclude(Device device, const KernelCode &code, const BufferCopies &buffers,
                                const Executed &reply) {
  if (Error error = buffers.copyBack(reply.memory))
    return error;
  return LaunchResult{device, code.object.target(), reply.instructions, reply.output};
}

/// What HIP would run with wrong results, in words; null if there is nothing.
const char *lackOfHip(const HipRuntime &runtime, const KernelCode &code, const Launch &launch) {
  const auto countOf = [&](StringRef kind) {
    return llvm::count_if(code.kernel.arguments,
                          [&](const KernelArgument &each) { return each.kind == kind; });
  };
  // It gives each 4 bytes, and the dynamic LDS comes after them all.
  if (countOf("dynamic_shared_pointer") + (launch.sharedBytes > 0) > 1)
    return "several areas of LDS whose size is set at the launch";
  // From 5.7 on it takes the buffer for that of HIP's own printf.
  if (countOf("hidden_printf_buffer") > 0 &&
      HipVersion(runtime.major, runtime.minor) >= HipVersion(5, 7) &&
      llvm::any_of(code.object.printfFormats,
                   [](StringRef each) { return !startsWith(each, "0:"); }))
    return "OpenCL's printf";
  return nullptr;
}

bool runsOn(const KernelCode &code, StringRef deviceName) {
  const std::optional<TargetId> device = parseDevice(deviceName);
  const auto target = llvm::expectedToOptional(parseTargetId(code.object.target()));
  return device && target && target->runsOn(*device);
}

/// Starting HIP takes long, and the kernel driver's topology can often say that it is no use.
bool mayHaveGpuFor(const System &system, ArrayRef<KernelCode> codes) {
  Warnings forTheDoctor;
  for (const Gpu &gpu : findGpus(system, forTheDoctor))
    for (const KernelCode &code : codes)
      if (gpu.hiddenBy.empty() &&
          (gpu.effectiveProcessor.empty() || runsOn(code, gpu.effectiveProcessor)))
        return true;
  return usesWslDriver(system);
}

bool isSureToRun(const HipRuntime &runtime, const KernelCode &code, const Launch &launch) {
  const RuntimeAbilities abilities = abilitiesOf({runtime.major, runtime.minor});
  return code.object.codeObjectVersion <= abilities.newestCodeObjectVersion &&
         (abilities.loadsGenericTargets || !endsWith(code.object.processor, "-generic")) &&
         !lackOfHip(runtime, code, launch);
}

Error noSuitableGpu(const HipRuntime &runtime, ArrayRef<KernelCode> codes) {
  if (runtime.devices.empty())
    return fail(BCR_ERROR_NO_TARGET,
                compose("{0} finds no GPU: {1}", runtime.describe(), runtime.noDeviceReason),
                "run it on the emulator; if this machine has an AMD GPU, `bcresolve doctor` shows "
                "why it\nis not seen");
  std::vector<std::string> targets;
  for (const KernelCode &code : codes)
    targets.push_back(code.object.target());
  return fail(BCR_ERROR_UNSUPPORTED_TARGET,
              compose("no GPU here runs {0}: HIP reports {1}", listInWords(targets, "or"),
                      listInWords(runtime.devices)),
              compose("compile it for {0}, or run it on the emulator", runtime.devices.front()));
}

} // namespace

Expected<LaunchResult> launchOnEmulator(const Driver &driver, const KernelCode &code,
                                        const Launch &launch) {
  Expected<BufferCopies> buffers = copyBuffers(code.kernel, launch);
  if (!buffers)
    return buffers.takeError();
  constexpr double longestSeconds = 1e9;
  ExecuteRequest request{
      code.bytes,
      code.object.processor,
      code.object.printfFormats,
      {},
      static_cast<int64_t>(std::ceil(std::min(launch.timeLimit.count(), longestSeconds) * 1000)),
      buffers->layout(),
      buffers->names(),
      buffers->memory()};

  // As a runtime does, the constructors run first and the destructors last, in one work-item.
  const Launch alone;
  std::vector<std::pair<const KernelFacts *, const Launch *>> steps = {{&code.kernel, &launch}};
  for (const KernelFacts &kernel : code.object.kernels)
    if (isOneOf(kernel.kind, {"init", "fini"}))
      steps.emplace(kernel.kind == "init" ? steps.begin() : steps.end(), &kernel, &alone);
  for (const auto &[kernel, shape] : steps) {
    if (Error error = checkShape(*kernel, *shape))
      return error;
    Expected<std::string> dispatch =
        encodeDispatch(*kernel, code.object.processor, *shape, *buffers);
    if (!dispatch)
      return dispatch.takeError();
    request.runs.push_back({kernel->name, kernel->symbol, std::move(*dispatch)});
  }

  // The emulator keeps the time limit itself, and says where the kernel was.
  constexpr Seconds timeForCopies(30);
  Activity activity{"the emulator", adviceForEmulator({}), launch.timeLimit + timeForCopies,
                    launch.isCancelled};
  Executed reply;
  const auto take = [&](size_t, Reply<Executed> given) {
    reply = std::move(given.result).value_or(Executed());
    return given.report.error ? fail(std::move(*given.report.error)) : Error::success();
  };
  if (Error error =
          askWorkers(driver.workers(), 1, [&](size_t) { return request; }, take, activity))
    return error;
  if (reply.code != BCR_OK)
    return failureIn(reply, adviceForEmulator(reply));
  return conclude(Device::Emulator, code, *buffers, reply);
}

Expected<LaunchResult> launchOnGpu(const Driver &driver, const HipRuntime &runtime, size_t device,
                                   const KernelCode &code, const Launch &launch) {
  Expected<BufferCopies> buffers = copyBuffers(code.kernel, launch);
  if (!buffers)
    return buffers.takeError();
  Expected<std::string> dispatch =
      encodeDispatch(code.kernel, code.object.processor, launch, *buffers);
  if (!dispatch)
    return dispatch.takeError();
  if (const char *lack = lackOfHip(runtime, code, launch))
    return fail(
        BCR_ERROR_UNSUPPORTED_FUNCTION,
        compose("{0} needs {1}, which {2} lacks", code.kernel.name, lack, runtime.describe()),
        "run it on the emulator, or with an OpenCL runtime");
  const StringRef layout(reinterpret_cast<const char *>(buffers->layout().data()),
                         buffers->layout().size() * sizeof(launch_buffer));
  Expected<Executed> reply =
      askLauncher(driver.programs(),
                  GpuRequest{runtime.library, device, code.kernel.name, code.bytes,
                             std::move(*dispatch), layout.str(), buffers->memory()},
                  {"the launch",
                   compose("{0};\non a slow or busy GPU, raise {1}", driverAdvice,
                           optionName(&Options::timeout)),
                   launch.timeLimit});
  if (!reply)
    return reply.takeError();
  if (reply->code != BCR_OK)
    return failureIn(*reply, adviceForGpu(*reply, code.object, runtime.devices[device]));
  return conclude(Device::Gpu, code, *buffers, *reply);
}

Expected<LaunchResult> launchOn(Device device, const Driver &driver, ArrayRef<KernelCode> codes,
                                const Launch &launch) {
  if (device == Device::Gpu || (device == Device::Any && (!driver.options().hipLibrary.empty() ||
                                                          mayHaveGpuFor(driver.system(), codes)))) {
    std::optional<HipRuntime> runtime;
    if (Error error = findHipRuntimeFor(driver, codes.front().object.processor).moveInto(runtime)) {
      if (device == Device::Gpu || peekErrorCode(error) != BCR_ERROR_NOT_FOUND)
        return error;
      llvm::consumeError(std::move(error));
    }
    for (size_t index = 0; runtime && index < runtime->devices.size(); ++index)
      for (const KernelCode &code : codes)
        if (runsOn(code, runtime->devices[index]) &&
            (device == Device::Gpu || isSureToRun(*runtime, code, launch)))
          return launchOnGpu(driver, *runtime, index, code, launch);
    if (device == Device::Gpu)
      return noSuitableGpu(*runtime, codes);
  }
  for (const KernelCode &code : codes.drop_back()) {
    Expected<LaunchResult> result = launchOnEmulator(driver, code, launch);
    if (result)
      return result;
    Error error = result.takeError();
    if (peekErrorCode(error) != BCR_ERROR_NOT_EMULATED)
      return error;
    llvm::consumeError(std::move(error));
  }
  return launchOnEmulator(driver, codes.back(), launch);
}

} // namespace bcresolve
