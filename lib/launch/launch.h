// Runs a kernel on a GPU or on the emulator.
//
// The kernel runs in a child process, on copies of the caller's buffers. What it changed is copied
// back only once it has ended well, so no failure leaves a buffer half written.
#pragma once

#include "driver/driver.h"
#include "launch/hip_runtime.h"
#include "launch/kernel_code.h"

#include <llvm/ADT/APSInt.h>

#include <array>
#include <variant>

namespace bcresolve {

enum class Device { Any, Gpu, Emulator };

/// The caller's memory, for a pointer. With no data, the null pointer.
struct HostBuffer {
  char *data = nullptr;
  size_t size = 0;
  bool isWritable = false;
};

/// A buffer, the bytes of a value, or a number that takes the argument's size.
using LaunchArgument = std::variant<HostBuffer, std::string, llvm::APSInt, double>;

struct Launch {
  /// Groups in the grid, and work-items in a group.
  std::array<uint32_t, 3> grid = {1, 1, 1}, block = {1, 1, 1};
  std::vector<LaunchArgument> arguments = {};
  uint64_t sharedBytes = 0;
  Seconds timeLimit = Seconds(60);
  std::function<bool()> isCancelled = {};
};

struct LaunchResult {
  Device device;
  /// That of the code object that ran.
  std::string target;
  /// Wave instructions; 0 on a GPU.
  uint64_t instructions;
  std::string output;
};

Expected<LaunchResult> launchOnEmulator(const Driver &driver, const KernelCode &code,
                                        const Launch &launch);

/// `device` is an index of the runtime's.
Expected<LaunchResult> launchOnGpu(const Driver &driver, const HipRuntime &runtime, size_t device,
                                   const KernelCode &code, const Launch &launch);

/// Chooses the device, and the code for it.
Expected<LaunchResult> launchOn(Device device, const Driver &driver, ArrayRef<KernelCode> codes,
                                const Launch &launch);

} // namespace bcresolve
