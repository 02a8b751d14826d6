#include "launch/hip_runtime.h"

#include "export/install_details.h"
#include "launch/launcher.h"
#include "plan/releases.h"
#include "search/machine_hip.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

constexpr const char *libraryNames[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        "libamdhip64.so"};

std::vector<std::string> candidateLibraries(const System &system, const Install *install) {
  std::vector<std::string> candidates = preferredHipLibraries(system, install);
  // A bare name is left to the dynamic loader, and so to LD_LIBRARY_PATH and ldconfig.
  llvm::append_range(candidates, libraryNames);
  for (const char *name : libraryNames)
    if (std::string path = joinPath(system.builtIn("/opt/rocm/lib"), name); system.exists(path))
      candidates.push_back(std::move(path));
  return candidates;
}

Error nothingLoaded(const Options &options, const DeviceList &reply) {
  const std::string option = optionName(&Options::hipLibrary);
  if (!options.hipLibrary.empty())
    return fail(BCR_ERROR_IO, "cannot load HIP: " + llvm::join(reply.unloadable, "; "),
                compose("give {0} the path of a libamdhip64.so, or leave it out", option));
  if (!reply.broken.empty())
    return fail(BCR_ERROR_IO, "cannot load HIP: " + reply.broken,
                "repair that install, or name another with " + option);
  return fail(BCR_ERROR_NOT_FOUND, "no HIP runtime (libamdhip64.so) is installed",
              "to launch kernels, install it (AMD: hip-runtime-amd, Debian: libamdhip64-dev),\nor "
              "name it with " +
                  option);
}

} // namespace

std::optional<TargetId> parseDevice(StringRef name) {
  if (auto device = llvm::expectedToOptional(parseTargetId(name)))
    return device;
  return llvm::expectedToOptional(parseTargetId(name.split(':').first));
}

std::vector<std::string> HipRuntime::processors() const {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (StringRef device : devices)
    names.push_back(device.split(':').first.str());
  return names;
}

Expected<HipRuntime> findHipRuntime(const Driver &driver, const Install *install) {
  const System &system = driver.system();
  const std::string &named = driver.options().hipLibrary;
  const DevicesRequest request{
      named.empty() ? candidateLibraries(system, install)
                    : std::vector{system.exists(named) ? system.absolute(named) : named}};
  Expected<DeviceList> reply =
      askLauncher(driver.programs(), request,
                  {"starting HIP",
                   "look for amdgpu errors in `dmesg`; on a slow machine, raise " +
                       optionName(&Options::timeout),
                   hipTimeLimit(driver.options())});
  if (!reply)
    return reply.takeError();
  if (!reply->error.empty())
    return fail(BCR_ERROR_CHILD_PROCESS, "cannot start HIP: " + reply->error,
                "look for amdgpu errors in `dmesg`, and check that the driver suits this ROCm");
  if (reply->library.empty())
    return nothingLoaded(driver.options(), *reply);
  // hipRuntimeGetVersion gives 10000000 x major + 100000 x minor + build.
  const auto number = static_cast<unsigned>(reply->version);
  return HipRuntime{std::move(reply->library), number / 10000000, number / 100000 % 100,
                    std::move(reply->devices), std::move(reply->noDeviceReason)};
}

Expected<HipRuntime> findHipRuntimeFor(const Driver &driver, StringRef target) {
  Journal journal;
  const auto install = llvm::expectedToOptional(driver.engine().survey(target, journal));
  return findHipRuntime(driver, install ? install->get() : nullptr);
}

std::optional<Diagnostic> compareReleases(const System &system, const Install &install,
                                          const HipRuntime &runtime) {
  const std::optional<std::string> version = findRocmVersion(system, install);
  const auto [oldest, newest] = hipVersionsOf(install, version.value_or(""));
  const HipVersion found(runtime.major, runtime.minor);
  const bool isNewer = found < oldest;
  if (!isNewer && found < HipVersion(newest.first + 1, newest.second))
    return std::nullopt;
  return warning(
      BCR_WARNING_RUNTIME_MISMATCH,
      compose("the device libraries (ROCm {0}) are {1} than the runtime, HIP {2}.{3}",
              version.value_or(isNewer
                                   ? compose("{0} or later", oldest.first)
                                   : compose("{0}.{1} or earlier", newest.first, newest.second)),
              isNewer ? "newer" : "much older", runtime.major, runtime.minor),
      "take both from one ROCm release",
      {{"risk",
        "malloc (__ockl_dm_alloc) and printf in a kernel share data with the runtime,\nand "
        "can crash or hang if the two disagree on its layout",
        /*hasLines=*/true},
       {"files", install.directory},
       {"runtime", runtime.library}});
}

} // namespace bcresolve
