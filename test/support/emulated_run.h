// Compiles IR and runs its kernels on the emulator, for the tests that use the library's insides.
#pragma once

#include "launch/launch.h"

namespace bcresolve::test {

inline Options optionsWith(const std::string &libraries, const Request &request = {}) {
  Options options{};
  static_cast<Request &>(options) = request;
  options.deviceLibPath = libraries;
  return options;
}

class Emulated {
public:
  Emulated(const std::string &childFolder, const std::string &libraries,
           const Request &request = {})
      : driver_(System({}), optionsWith(libraries, request), childFolder) {}

  const Driver &driver() const { return driver_; }

  Expected<Input> compile(std::string module, const std::string &target, bool quick = false) const {
    Job job{Product::CodeObject, {Input::of("kernel", std::move(module))}, {}, {target}};
    job.quick = quick;
    Journal journal;
    Expected<Artefacts> made = driver_.run(job, journal);
    if (!made)
      return made.takeError();
    return Input{"kernel", made->bytes};
  }

  /// `buffer` is the kernel's one argument.
  template <typename Element>
  Error run(const Input &object, StringRef kernel, uint32_t groups, uint32_t groupSize,
            std::vector<Element> &buffer) const {
    Expected<std::vector<KernelCode>> found = findKernel(object, kernel);
    if (!found)
      return found.takeError();
    const HostBuffer argument{reinterpret_cast<char *>(buffer.data()),
                              buffer.size() * sizeof(Element), true};
    return launchOnEmulator(driver_, found->front(),
                            {{groups, 1, 1}, {groupSize, 1, 1}, {argument}})
        .takeError();
  }

private:
  Driver driver_;
};

} // namespace bcresolve::test
