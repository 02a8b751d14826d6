#include "checks/device_access.h"

#include <array>
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

namespace bcresolve {
namespace {

constexpr const char *dockerFlags = "docker run --device=/dev/kfd --device=/dev/dri";

/// Returns 0 or an errno value. Unlike access(), this sees a container's device rules too.
int tryToOpen(const std::string &path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0)
    return errno;
  close(descriptor);
  return 0;
}

std::string permissionAdvice(const std::string &path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || status.st_gid == 0 || !(status.st_mode & S_IWGRP))
    return compose(
        "open it to the render group, join that group, and log in again:\n"
        "sudo chgrp render {0} && sudo chmod g+rw {0}\nsudo usermod -aG render \"$USER\"",
        shellWord(path));
  group entry = {};
  group *found = nullptr;
  std::array<char, 16384> storage{};
  getgrgid_r(status.st_gid, &entry, storage.data(), storage.size(), &found);
  return compose("join its group and log in again: sudo usermod -aG {0} \"$USER\"\n"
                 "in a container: {1} --group-add {2}",
                 found ? found->gr_name : std::to_string(status.st_gid), dockerFlags,
                 status.st_gid);
}

Diagnostic explainRefusal(const std::string &path, int error, bool driverIsLoaded) {
  if (error == EACCES)
    return warning(BCR_WARNING_DEVICE_ACCESS,
                   compose("{0} is there, but this user is not permitted to open it", path),
                   permissionAdvice(path));
  const std::string container =
      compose("in a container, pass the devices in:\n{0} --group-add video", dockerFlags);
  if (error != ENOENT)
    return warning(BCR_WARNING_DEVICE_ACCESS,
                   compose("{0} is there, but cannot be opened: {1}", path,
                           std::generic_category().message(error)),
                   container + "\nelsewhere, look for amdgpu errors in `dmesg`");
  if (driverIsLoaded)
    return warning(BCR_WARNING_DEVICE_ACCESS,
                   compose("{0} is absent, although the driver shows a GPU", path), container);
  return warning(BCR_WARNING_DEVICE_ACCESS,
                 compose("{0} is absent, so kernels can be built here but not run", path),
                 "if this machine has an AMD GPU, load its driver: sudo modprobe amdgpu\n" +
                     container);
}

} // namespace

Check checkDeviceAccess(const System &system, ArrayRef<Gpu> gpus) {
  std::vector<std::string> paths = {
      system.builtIn(usesWslDriver(system) ? "/dev/dxg" : "/dev/kfd")};
  // The runtime opens a hidden GPU's device too, and sees no GPU at all if it is not permitted to.
  for (const Gpu &gpu : gpus)
    if (const std::string path = gpu.renderDevice(system);
        gpu.renderMinor != 0 && (gpu.hiddenBy.empty() || tryToOpen(path) == EACCES))
      paths.push_back(path);
  for (const std::string &path : paths)
    if (const int error = tryToOpen(path)) {
      // A build machine without a GPU has nothing wrong with it.
      const bool isBuildMachine = gpus.empty() && error == ENOENT;
      return {"access", isBuildMachine ? Status::Warning : Status::Failed,
              explainRefusal(path, error, !gpus.empty())};
    }
  return passed("access", "this user may open " + listInWords(paths));
}

} // namespace bcresolve
