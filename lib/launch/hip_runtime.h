// Finds a HIP runtime and launches on it, through the launcher program.
#pragma once

#include "driver/driver.h"
#include "search/install.h"
#include "target/target_id.h"

namespace bcresolve {

/// Of each launch, and each other call into HIP.
inline Seconds hipTimeLimit(const Options &options) {
  return Seconds(options.timeout.value_or(60));
}

struct HipRuntime {
  std::string library;
  unsigned major = 0;
  unsigned minor = 0;
  /// Each GPU's target ID, in HIP's order.
  std::vector<std::string> devices;
  /// HIP's reason, if there are none.
  std::string noDeviceReason;

  /// Of each device, in order.
  std::vector<std::string> processors() const;
  std::string describe() const { return compose("HIP {0}.{1} ({2})", major, minor, library); }
};

/// A newer runtime may report a feature that the table does not give the processor, and the result
/// is then the processor alone.
std::optional<TargetId> parseDevice(StringRef name);

/// Prefers the runtime beside `install`, which may be null. Fails with BCR_ERROR_NOT_FOUND if
/// no library was named and none is installed.
Expected<HipRuntime> findHipRuntime(const Driver &driver, const Install *install);
/// The same, for the install that would serve `target`, which may be empty.
Expected<HipRuntime> findHipRuntimeFor(const Driver &driver, StringRef target);

/// A warning if `install` comes from a later ROCm release than `runtime`, or from one that is a
/// whole major release older.
std::optional<Diagnostic> compareReleases(const System &system, const Install &install,
                                          const HipRuntime &runtime);

} // namespace bcresolve
