// Launches in, and their results out.
#include "capi/handles.h"
#include "launch/launch.h"

using namespace bcresolve;

struct bcr_launch {
  const std::vector<KernelCode> codes;
  const bcr_kernel kernel{codes.front().object.target(), codes.front().kernel};
  Launch launch = {};
  Device device = Device::Any;
};

struct bcr_result : LaunchResult {};

namespace {

template <typename Change> bcr_error *changeLaunch(bcr_launch *launch, Change change) {
  return update("launch", launch, [&] {
    change(launch->launch);
    return Error::success();
  });
}

template <typename Argument> bcr_error *addArgument(bcr_launch *launch, Argument argument) {
  return changeLaunch(launch, [&](Launch &each) { each.arguments.emplace_back(argument); });
}

bcr_error *addBuffer(bcr_launch *launch, const void *data, size_t size, bool isWritable) {
  return update("launch", launch, [&]() -> Error {
    if (!data && size > 0)
      return requireArguments({{"data", data}});
    launch->launch.arguments.emplace_back(
        HostBuffer{static_cast<char *>(const_cast<void *>(data)), size, isWritable});
    return Error::success();
  });
}

} // namespace

bcr_error *bcr_launch_create(const bcr_module *code, const char *kernel, bcr_launch **out) {
  return produce(out, [&](Journal &) -> Expected<bcr_launch *> {
    if (Error error = requireArguments({{"code", code}, {"kernel", kernel}}))
      return error;
    Expected<std::vector<KernelCode>> codes = findKernel(*code, kernel);
    if (!codes)
      return codes.takeError();
    return new bcr_launch{std::move(*codes)};
  });
}

void bcr_launch_destroy(bcr_launch *launch) {
  delete launch;
}

const bcr_kernel *bcr_launch_kernel(const bcr_launch *launch) {
  return launch ? &launch->kernel : nullptr;
}

bcr_error *bcr_launch_set_grid(bcr_launch *launch, unsigned x, unsigned y, unsigned z) {
  return changeLaunch(launch, [&](Launch &each) { each.grid = {x, y, z}; });
}

bcr_error *bcr_launch_set_block(bcr_launch *launch, unsigned x, unsigned y, unsigned z) {
  return changeLaunch(launch, [&](Launch &each) { each.block = {x, y, z}; });
}

bcr_error *bcr_launch_set_shared_bytes(bcr_launch *launch, size_t size) {
  return changeLaunch(launch, [&](Launch &each) { each.sharedBytes = size; });
}

bcr_error *bcr_launch_set_device(bcr_launch *launch, bcr_device device) {
  return update("launch", launch, [&]() -> Error {
    constexpr Device devices[] = {Device::Any, Device::Gpu, Device::Emulator};
    if (rawValue(device) >= std::size(devices))
      return invalidArgument(compose("{0} is not a bcr_device", rawValue(device)));
    launch->device = devices[device];
    return Error::success();
  });
}

bcr_error *bcr_launch_set_cancel_check(bcr_launch *launch, bool (*is_cancelled)(void *),
                                       void *data) {
  return changeLaunch(launch, [&](Launch &each) {
    each.isCancelled = nullptr;
    if (is_cancelled)
      each.isCancelled = [=] { return is_cancelled(data); };
  });
}

bcr_error *bcr_launch_add_buffer(bcr_launch *launch, void *data, size_t size) {
  return addBuffer(launch, data, size, /*isWritable=*/true);
}

bcr_error *bcr_launch_add_const_buffer(bcr_launch *launch, const void *data, size_t size) {
  return addBuffer(launch, data, size, /*isWritable=*/false);
}

bcr_error *bcr_launch_add_value(bcr_launch *launch, const void *data, size_t size) {
  return update("launch", launch, [&]() -> Error {
    if (Error error = requireArguments({{"data", data}}))
      return error;
    launch->launch.arguments.emplace_back(std::string(static_cast<const char *>(data), size));
    return Error::success();
  });
}

bcr_error *bcr_launch_add_integer(bcr_launch *launch, long long value) {
  return addArgument(launch, llvm::APSInt::get(value));
}

bcr_error *bcr_launch_add_unsigned(bcr_launch *launch, unsigned long long value) {
  return addArgument(launch, llvm::APSInt::getUnsigned(value));
}

bcr_error *bcr_launch_add_float(bcr_launch *launch, double value) {
  return addArgument(launch, value);
}

bcr_error *bcr_run(const bcr_resolver *resolver, const bcr_launch *launch, bcr_result **out) {
  return produce(resolver, out, [&](Journal &) -> Expected<bcr_result *> {
    if (Error error = requireArguments({{"launch", launch}}))
      return error;
    Launch limited = launch->launch;
    limited.timeLimit = hipTimeLimit(resolver->driver.options());
    Expected<LaunchResult> result =
        launchOn(launch->device, resolver->driver, launch->codes, limited);
    if (!result)
      return result.takeError();
    return new bcr_result{std::move(*result)};
  });
}

void bcr_result_destroy(bcr_result *result) {
  delete result;
}

bcr_device bcr_result_device(const bcr_result *result) {
  if (!result)
    return BCR_DEVICE_ANY;
  return result->device == Device::Gpu ? BCR_DEVICE_GPU : BCR_DEVICE_EMULATOR;
}

const char *bcr_result_target(const bcr_result *result) {
  return result ? result->target.c_str() : nullptr;
}

unsigned long long bcr_result_instructions(const bcr_result *result) {
  return result ? result->instructions : 0;
}

const char *bcr_result_output(const bcr_result *result) {
  return result ? result->output.c_str() : nullptr;
}

size_t bcr_result_output_size(const bcr_result *result) {
  return result ? result->output.size() : 0;
}
