#include "plan/shell_environment.h"

#include "search/install_details.h"
#include "support/private_folder.h"

#include <llvm/Support/FileSystem.h>

namespace bcresolve {
namespace {

using Links = std::vector<std::pair<std::string, std::string>>;

Error makeLinks(const std::string &folder, const Links &links) {
  for (const auto &[name, target] : links) {
    const std::string path = joinPath(folder, name);
    std::error_code error = llvm::sys::fs::create_directories(parentPath(path));
    if (!error)
      error = llvm::sys::fs::create_link(target, path);
    if (error && error != std::errc::file_exists)
      return fail(BCR_ERROR_IO, compose("cannot make {0}: {1}", path, error.message()), "");
  }
  return Error::success();
}

/// MLIR and older XLA know only ROOT/amdgcn/bitcode and ROOT/llvm/bin/ld.lld. An install of another
/// shape gets a root of links that has that shape, and that leads to the rest of the real root.
Expected<std::string> classicRoot(const System &system, const Install &install) {
  if (system.realPath(joinPath(install.root, "amdgcn/bitcode")) == install.realDirectory)
    return install.root;
  Links links = {{"amdgcn/bitcode", install.directory}};
  for (const char *name : {".info", "bin", "include", "lib", "lib64", "libexec", "share"})
    if (const std::string path = joinPath(install.root, name); system.isDirectory(path))
      links.emplace_back(name, path);
  if (const auto linker = findLinker(system, install); linker && linker->isOwn)
    links.emplace_back("llvm", parentPath(parentPath(linker->path)));
  else if (linker)
    links.emplace_back("llvm/bin/ld.lld", linker->path);

  std::string identity;
  for (const auto &[name, target] : links)
    identity.append(name).append(1, '\0').append(target).append(1, '\0');
  return fillPrivateFolder(system, identity,
                           [&](const std::string &folder) { return makeLinks(folder, links); });
}

} // namespace

Expected<std::string> shellEnvironment(const System &system, const Install &install) {
  Expected<std::string> root = classicRoot(system, install);
  if (!root)
    return root.takeError();
  // No comments: `eval $(...)` without quotes would join the lines, and a comment would hide the
  // rest.
  return compose(
      "export ROCM_PATH={0}\nexport HIP_DEVICE_LIB_PATH={1}\nexport DEVICE_LIB_PATH={1}\n",
      shellWord(*root), shellWord(install.directory));
}

} // namespace bcresolve
