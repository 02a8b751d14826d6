// Options, and the resolver that is made from them.
#include "capi/handles.h"
#include "driver/cache_choice.h"
#include "plan/features.h"
#include "plan/switches.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <dlfcn.h>

using namespace bcresolve;

namespace {

std::string besideThisLibrary(StringRef rest) {
  Dl_info self = {};
  llvm::SmallString<256> path;
  if (!dladdr(reinterpret_cast<void *>(&besideThisLibrary), &self) ||
      llvm::sys::fs::real_path(self.dli_fname, path))
    return "/";
  std::string folder = parentPath(path);
  while (rest.consume_front("../"))
    folder = parentPath(folder);
  return joinPath(folder, rest);
}

/// Found at load: the library's path may be relative, and the host may change directory later.
const std::string childFolder = besideThisLibrary(BCRESOLVE_LIB_TO_CHILDREN);
const std::string builtInRoot =
    BCRESOLVE_HAS_BUILT_IN ? besideThisLibrary(BCRESOLVE_LIB_TO_BUILT_IN) : "";

template <typename Change> bcr_error *update(bcr_options *options, Change change) {
  return bcresolve::update("options", options, change);
}

Error setPath(std::string &setting, const char *path, const char *what) {
  // Usually an unset shell variable. Taking it for "no path" would silently search elsewhere.
  if (path && *path == '\0')
    return invalidArgument(compose("the {0} is empty", what), "give a path, or leave it out");
  setting = path ? path : "";
  return Error::success();
}

Error setNumber(std::optional<unsigned> &setting, unsigned value, bool isValid, const char *what,
                const char *validValues) {
  if (value != 0 && !isValid)
    return invalidArgument(compose("{0} is not a {1}", value, what),
                           compose("use {0}", validValues));
  setting = value == 0 ? std::nullopt : std::optional(value);
  return Error::success();
}

} // namespace

bcr_error *bcr_options_create(bcr_options **out) {
  return produce(out, [](Journal &) { return new bcr_options; });
}

void bcr_options_destroy(bcr_options *options) {
  delete options;
}

bcr_error *bcr_options_set_device_lib_path(bcr_options *options, const char *path) {
  return update(
      options, [&] { return setPath(options->search.deviceLibPath, path, "device library path"); });
}

bcr_error *bcr_options_set_rocm_path(bcr_options *options, const char *path) {
  return update(options, [&] { return setPath(options->search.rocmPath, path, "ROCm path"); });
}

bcr_error *bcr_options_set_sysroot(bcr_options *options, const char *path) {
  return update(options, [&] { return setPath(options->sysroot, path, "sysroot"); });
}

bcr_error *bcr_options_set_hip_library(bcr_options *options, const char *path) {
  return update(options,
                [&] { return setPath(options->verify.hip.library, path, "HIP library's path"); });
}

bcr_error *bcr_options_set_cache_dir(bcr_options *options, const char *path) {
  return update(options,
                [&] { return setPath(options->driver.cacheFolder, path, "cache folder"); });
}

bcr_error *bcr_options_set_spelling(bcr_options *options, bcr_spelling spelling) {
  return update(options, [&]() -> Error {
    constexpr FrontEnd frontEnds[] = {FrontEnd::C, FrontEnd::Command, FrontEnd::Python};
    if (rawValue(spelling) >= std::size(frontEnds))
      return invalidArgument(compose("{0} is not a bcr_spelling", rawValue(spelling)));
    options->frontEnd = frontEnds[spelling];
    return Error::success();
  });
}

bcr_error *bcr_options_set_environment(bcr_options *options, const char *const *entries) {
  return update(options, [&] {
    options->environment = entries ? std::optional(parseEnvironment(entries)) : std::nullopt;
    return Error::success();
  });
}

bcr_error *bcr_options_set_llvm_major(bcr_options *options, unsigned major) {
  return update(options, [&] {
    return setNumber(options->request.llvmMajor, major, major < 1000, "major version of LLVM",
                     "a number such as 19");
  });
}

bcr_error *bcr_options_set_wave_size(bcr_options *options, unsigned size) {
  return update(options, [&] {
    return setNumber(options->request.waveSize, size, size == 32 || size == 64, "wave size",
                     "32 or 64");
  });
}

bcr_error *bcr_options_set_code_object_version(bcr_options *options, unsigned version) {
  return update(options, [&] {
    return setNumber(options->request.codeObjectVersion, version,
                     version >= oldestCodeObjectVersion && version <= newestCodeObjectVersion,
                     "supported code object version", "4, 5 or 6");
  });
}

bcr_error *bcr_options_set_timeout(bcr_options *options, double seconds) {
  return update(options, [&]() -> Error {
    if (!(seconds >= 0))
      return invalidArgument(compose("{0} is not a time limit", seconds),
                             "give a number of seconds");
    options->timeLimit = seconds == 0 ? std::nullopt : std::optional(Seconds(seconds));
    return Error::success();
  });
}

bcr_error *bcr_options_set_features(bcr_options *options, const char *features) {
  return update(options, [&] {
    return parseFeatures(features ? features : "").moveInto(options->request.features);
  });
}

bcr_error *bcr_options_set_language(bcr_options *options, bcr_language language) {
  return update(options, [&]() -> Error {
    constexpr Language languages[] = {Language::Hip, Language::OpenCl, Language::OpenMp};
    if (rawValue(language) >= std::size(languages))
      return invalidArgument(compose("{0} is not a bcr_language", rawValue(language)));
    options->request.language = languages[language];
    return Error::success();
  });
}

bcr_error *bcr_options_set_switch(bcr_options *options, bcr_switch which, bool on) {
  return update(options, [&]() -> Error {
    const auto set = [&](auto &setting) {
      setting = on;
      return Error::success();
    };
    for (const LinkSwitch &each : linkSwitches)
      if (rawValue(which) == each.id)
        return set(options->request.*each.asked);
    if (rawValue(which) == BCR_SWITCH_LOWER_MATH)
      return set(options->request.lowerMath);
    if (rawValue(which) == BCR_SWITCH_FP_CONTRACT)
      return set(options->request.fpContract);
    if (rawValue(which) == BCR_SWITCH_QUICK)
      return set(options->driver.quick);
    if (rawValue(which) == BCR_SWITCH_BUILT_IN)
      return set(options->search.triesBuiltIn);
    if (rawValue(which) == BCR_SWITCH_STRICT)
      return set(options->request.strict);
    if (rawValue(which) == BCR_SWITCH_REQUIRE_GPU)
      return set(options->verify.requireGpu);
    return invalidArgument(compose("{0} is not a bcr_switch", rawValue(which)));
  });
}

bcr_error *bcr_resolver_create(const bcr_options *options, bcr_resolver **out) {
  return produce(out, [&](Journal &) -> Expected<bcr_resolver *> {
    bcr_options given = options ? *options : bcr_options();
    const System system(given.environment ? *given.environment : processEnvironment(),
                        given.sysroot);
    const std::string named = system.variable("BCRESOLVE_LLVM").value_or("");
    if (!given.request.llvmMajor && !named.empty()) {
      given.request.llvmMajor = parseUnsigned(StringRef(named).trim().split('.').first);
      if (given.request.llvmMajor.value_or(0) == 0)
        return invalidArgument(
            compose("BCRESOLVE_LLVM is {0}, which is not an LLVM version", quote(named)),
            "unset it, or give the major version, as in: export BCRESOLVE_LLVM=19");
    }
    given.search.builtInRoot = builtInRoot;
    given.search.hipLibrary = given.verify.hip.library;
    if (Error error = readBuiltInVariable(system, given.search))
      return error;
    given.verify.hip.timeLimit = given.timeLimit.value_or(given.verify.hip.timeLimit);
    given.verify.quick = given.driver.quick;
    given.driver.timeLimit = given.timeLimit.value_or(given.driver.timeLimit);
    if (Error error = chooseCache(system, given.driver))
      return error;
    return new bcr_resolver{Engine(system, given.search, given.request),
                            {childFolder, system.environment()},
                            given.verify,
                            given.frontEnd,
                            given.driver};
  });
}

void bcr_resolver_destroy(bcr_resolver *resolver) {
  runSafely([&] { delete resolver; });
}
