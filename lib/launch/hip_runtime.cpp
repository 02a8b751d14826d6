#include "launch/hip_runtime.h"

#include "handover/install_details.h"
#include "plan/releases.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

constexpr const char *libraryNames[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        "libamdhip64.so"};

std::vector<std::string> candidateLibraries(const System &system, const Install *install) {
  std::vector<std::string> candidates;
  const auto addFrom = [&](const std::string &root) {
    for (const char *folder : {"lib", "lib64"})
      for (const char *name : libraryNames)
        if (const std::string path = joinPath(joinPath(root, folder), name); system.exists(path))
          return candidates.push_back(path);
  };
  if (install)
    addFrom(install->root);
  for (const char *variable : {"HIP_PATH", "ROCM_PATH", "CONDA_PREFIX"})
    if (const std::string root = system.variable(variable).value_or(""); !root.empty())
      addFrom(system.absolute(root));
  // A bare name is left to the dynamic loader, and so to LD_LIBRARY_PATH and ldconfig.
  llvm::append_range(candidates, libraryNames);
  addFrom(system.builtIn("/opt/rocm"));
  return candidates;
}

Error nothingLoaded(const HipOptions &options, const Records &reply) {
  const std::string option = optionName(Option::HipLibrary);
  if (!options.library.empty())
    return fail(BCR_ERROR_IO, "cannot load HIP: " + llvm::join(reply.all("unloadable"), "; "),
                compose("give {0} the path of a libamdhip64.so, or leave it out", option));
  if (const std::string *problem = reply.first("broken"))
    return fail(BCR_ERROR_IO, "cannot load HIP: " + *problem,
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

Expected<HipRuntime> findHipRuntime(const System &system, const Children &children,
                                    const HipOptions &options, const Install *install) {
  std::vector<std::string> arguments = {"devices"};
  if (options.library.empty())
    llvm::append_range(arguments, candidateLibraries(system, install));
  else
    arguments.push_back(system.exists(options.library) ? system.absolute(options.library)
                                                       : options.library);
  Expected<Records> reply =
      runChild(children, {"bcresolve-launcher",
                          std::move(arguments),
                          {},
                          options.timeLimit,
                          "starting HIP",
                          "look for amdgpu errors in `dmesg`; on a slow machine, raise " +
                              optionName(Option::Timeout),
                          /*makesTemporaryFiles=*/true});
  if (!reply)
    return reply.takeError();
  if (const std::string *problem = reply->first("error"))
    return fail(BCR_ERROR_CHILD_PROCESS, "cannot start HIP: " + *problem,
                "look for amdgpu errors in `dmesg`, and check that the driver suits this ROCm");
  const std::string *library = reply->first("library");
  const std::string *version = reply->first("version");
  if (!library && reply->first("unloadable"))
    return nothingLoaded(options, *reply);
  const std::string *noDevice = reply->first("no-device");
  if (!library || !version || !(noDevice || reply->first("device")))
    return fail(BCR_ERROR_CHILD_PROCESS, "the launcher's reply says nothing of HIP or its GPUs",
                "reinstall libbcresolve: its child programs may be from another release");

  // hipRuntimeGetVersion gives 10000000 x major + 100000 x minor + build.
  const unsigned number = parseUnsigned(*version).value_or(0);
  return HipRuntime{*library, number / 10000000, number / 100000 % 100, reply->all("device"),
                    noDevice ? *noDevice : ""};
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
