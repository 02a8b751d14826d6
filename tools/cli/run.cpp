#include "run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <sys/auxv.h>
#include <unistd.h>

namespace bcresolve::cli {
namespace {

namespace fs = std::filesystem;

/// As a shell's.
constexpr int cannotRunStatus = 126;
constexpr int notFoundStatus = 127;

/// At the end, because AddressSanitizer's runtime must stay the first to be preloaded.
void appendToList(const char *variable, const std::string &item, bool spacesSeparate) {
  const char *value = std::getenv(variable);
  const std::string old = value ? value : "";
  std::string items = ":" + old + ":";
  if (spacesSeparate)
    std::replace(items.begin(), items.end(), ' ', ':');
  if (items.find(":" + item + ":") == std::string::npos)
    setenv(variable, (old.empty() ? item : old + ":" + item).c_str(), 1);
}

bool preloadShim(Console &console) {
  // Not /proc/self/exe, since a chroot or a sandbox may have no /proc.
  const fs::path self =
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
      fs::weakly_canonical(fs::absolute(reinterpret_cast<const char *>(getauxval(AT_EXECFN))));
  const fs::path shim = (self.parent_path() / BCRESOLVE_BIN_TO_SHIM).lexically_normal();
  const auto refuse = [&](const char *reason, const char *fix) {
    console.failWith("io", fmt::format("cannot preload {}: {}", shim.string(), reason), fix);
    return false;
  };
  if (access(shim.c_str(), R_OK) != 0)
    return refuse(std::strerror(errno), "install libbcresolve again");
  // The loader splits LD_PRELOAD at spaces and colons, and LD_LIBRARY_PATH at colons and
  // semicolons.
  if (shim.string().find_first_of(" :") == std::string::npos) {
    appendToList("LD_PRELOAD", shim, true);
  } else if (shim.string().find_first_of(":;") == std::string::npos) {
    appendToList("LD_LIBRARY_PATH", shim.parent_path(), false);
    appendToList("LD_PRELOAD", shim.filename(), true);
  } else {
    return refuse("the loader would split its path", "move libbcresolve to a path with no : or ;");
  }
  return true;
}

} // namespace

void runUnderShim(const Arguments &arguments, const char *installFolder, Console &console) {
  if (!preloadShim(console))
    return;
  // A "~" or "$HOME" that the shell has left is expanded where the variable is read.
  if (const char *sysroot = arguments.option("sysroot"))
    setenv("BCRESOLVE_SYSROOT",
           std::strchr("~$", *sysroot) ? sysroot : fs::absolute(sysroot).c_str(), 1);
  for (const auto &[variable, name] :
       {std::pair("BCRESOLVE_LLVM", "llvm_major"), std::pair("BCRESOLVE_BUILT_IN", "built_in")})
    if (const char *value = arguments.option(name))
      setenv(variable, value, 1);
  if (installFolder)
    setenv("BCRESOLVE_SHIM_INSTALL", installFolder, 1);

  std::vector<std::string> words = arguments.programToRun;
  std::vector<char *> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string &word) { return word.data(); });
  execvp(pointers.front(), pointers.data());
  const int error = errno;
  console.failWith("io", fmt::format("cannot run '{}': {}", words.front(), std::strerror(error)),
                   "name an executable file, or a program on PATH");
  console.raiseStatus(error == ENOENT ? notFoundStatus : cannotRunStatus);
}

} // namespace bcresolve::cli
