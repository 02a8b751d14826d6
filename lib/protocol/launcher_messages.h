// The requests that the launcher answers, one for each run of it. It is in C, and
// tools/launcher/main.c takes and puts these members in their order.
#pragma once

#include "protocol/messages.h"

namespace bcresolve {

struct DeviceList {
  /// If a call into HIP has failed.
  std::string error;
  /// The loader's message for each library that could not be loaded, and the first for one that is
  /// there all the same.
  std::vector<std::string> unloadable;
  std::string broken;
  /// The path of the first that could; empty if none.
  std::string library;
  /// As hipRuntimeGetVersion gives it.
  uint64_t version = 0;
  /// Each GPU's target ID, or else why there is none.
  std::vector<std::string> devices;
  std::string noDeviceReason;
};
BCRESOLVE_FIELDS(DeviceList, error, unloadable, broken, library, version, devices, noDeviceReason);

struct DevicesRequest {
  using Result = DeviceList;
  static constexpr uint64_t kind = LAUNCHER_DEVICES;
  std::vector<std::string> libraries;
};
BCRESOLVE_FIELDS(DevicesRequest, libraries);

struct GpuRequest {
  using Result = Executed;
  static constexpr uint64_t kind = LAUNCHER_LAUNCH;
  std::string library;
  uint64_t device = 0;
  std::string kernel;
  std::shared_ptr<const std::string> codeObject;
  /// As launch_layout.h has them.
  std::string dispatch, layout;
  std::shared_ptr<const std::string> memory;
};
BCRESOLVE_FIELDS(GpuRequest, library, device, kernel, codeObject, dispatch, layout, memory);

} // namespace bcresolve
