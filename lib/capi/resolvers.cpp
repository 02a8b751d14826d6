// A resolver, from the options and the variables that stand in for them.
#include "capi/handles.h"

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

Error readLlvmVariable(const System &system, Options &options) {
  const std::string named = system.variable("BCRESOLVE_LLVM").value_or("");
  if (options.llvmMajor || named.empty())
    return Error::success();
  options.llvmMajor = parseUnsigned(StringRef(named).trim().split('.').first);
  if (options.llvmMajor > 0U && options.llvmMajor < 1000U)
    return Error::success();
  return invalidArgument(
      compose("BCRESOLVE_LLVM is {0}, which is not an LLVM version", quote(named)),
      "unset it, or give the major version, as in: export BCRESOLVE_LLVM=19");
}

} // namespace

bcr_error *bcr_resolver_create(const bcr_options *options, bcr_resolver **out) {
  return produce(out, [&](Journal &) -> Expected<bcr_resolver *> {
    bcr_options given = options ? *options : bcr_options();
    const FrontEndScope scope(given.frontEnd);
    const System system(given.environment ? *given.environment : processEnvironment(),
                        given.sysroot);
    given.builtInRoot = builtInRoot;
    if (Error error = readLlvmVariable(system, given))
      return error;
    if (Error error = readBuiltInVariable(system, given))
      return error;
    Expected<uint64_t> cacheBytes = chooseCache(system, given);
    if (!cacheBytes)
      return cacheBytes.takeError();
    return new bcr_resolver{Driver(system, given, childFolder, *cacheBytes), given.frontEnd};
  });
}

void bcr_resolver_destroy(bcr_resolver *resolver) {
  runSafely([&] { delete resolver; });
}
