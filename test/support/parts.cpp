#include "parts.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <stdexcept>

namespace bcresolve::test {
namespace {

constexpr const char *fromConda = " from conda-forge (run tools/quickstart test)";
constexpr const char *fromDebian = " from Debian 12 (run tools/quickstart test)";
constexpr const char *fromPypi = " from PyPI (run tools/quickstart test)";

std::string require(std::string path, const std::string &part) {
  if (!llvm::sys::fs::exists(path))
    skipForLackOf(part);
  return path;
}

} // namespace

std::string deviceLibraries(const std::string &release) {
  const std::string part = "rocm-device-libs " + release;
  if (release == "5.2.3")
    return require(DEBIAN_LIB_DIR "/amdgcn/bitcode", part + fromDebian);
  if (release == "6.4.3")
    return require(PARTS_DIR "/rocm-device-libs-6.4.3/lib/amdgcn/bitcode", part + fromConda);
  if (release == "2.7.0")
    return require(PARTS_DIR "/rocm-device-libs-2.7.0/lib", part + fromConda);
  if (release == "7.1")
    return require(PARTS_DIR "/triton-3.9.0/backends/amd/lib", std::string("triton") + fromPypi);
  if (release == "10.1")
    return require(PARTS_DIR
                   "/iree-base-compiler-3.14.0/iree/compiler/_mlir_libs/iree_platform_libs/rocm",
                   std::string("iree-base-compiler") + fromPypi);
  throw std::invalid_argument("the tests have no " + part);
}

std::string hipLibrary(const std::string &release) {
  const std::string part = "HIP " + release;
  if (release == "5.2.3")
    return require(DEBIAN_LIB_DIR "/libamdhip64.so.5", part + fromDebian);
  if (release == "6.3.3")
    return require(PARTS_DIR "/hip-runtime-amd-6.3.3/lib/libamdhip64.so.6", part + fromConda);
  throw std::invalid_argument("the tests have no " + part);
}

std::string systemProgram(const std::string &name) {
  const auto path = llvm::sys::findProgramByName(name);
  return require(path ? *path : "", name + fromDebian);
}

std::string builtFile(const std::string &relativePath) {
  return require(BUILD_DIR "/" + relativePath, relativePath + ", which was not built");
}

std::string builtCommand(const std::string &name) {
  return BUILD_DIR "/" BIN_DIR "/" + name;
}

std::string childProgram(const std::string &name) {
  return BUILD_DIR "/" CHILD_DIR "/" + name;
}

std::string sourceDirectory() {
  return SOURCE_DIR;
}

std::string buildDirectory() {
  return BUILD_DIR;
}

std::string input(const std::string &name) {
  return SOURCE_DIR "/test/inputs/" + name;
}

} // namespace bcresolve::test
