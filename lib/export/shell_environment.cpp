#include "export/shell_environment.h"

#include "export/complete_folder.h"
#include "export/install_details.h"
#include "os/private_folder.h"
#include "plan/releases.h"

#include <llvm/Config/llvm-config.h>

namespace bcresolve {
namespace {

constexpr const char *classicFolder = "amdgcn/bitcode";

/// MLIR and older XLA know only ROOT/amdgcn/bitcode and ROOT/llvm/bin/ld.lld. An install of another
/// shape gets a root of links that has that shape, and that leads to the rest of the real root.
Expected<std::string> classicRoot(const System &system, const Install &install,
                                  const std::string &bitcode) {
  if (system.realPath(joinPath(install.root, classicFolder)) == system.realPath(bitcode))
    return install.root;
  FolderContents root;
  root.links.emplace(classicFolder, bitcode);
  for (const char *name : {".info", "bin", "include", "lib", "lib64", "libexec", "share"})
    if (const std::string path = joinPath(install.root, name); system.isDirectory(path))
      root.links.emplace(name, path);
  if (const auto linker = findLinker(system, install); linker && linker->isOwn)
    root.links.emplace("llvm", parentPath(parentPath(linker->path)));
  else if (linker)
    root.links.emplace("llvm/bin/ld.lld", linker->path);
  return storePrivately(system, root);
}

} // namespace

Expected<std::string> shellEnvironment(const System &system, const Install &install,
                                       std::optional<unsigned> reader) {
  Expected<Translation> translation =
      translateWhole(system, install, reader.value_or(LLVM_VERSION_MAJOR));
  // The tools in use may be new enough for files that have no translation.
  if (!translation && !reader) {
    llvm::consumeError(translation.takeError());
    translation = translateWhole(system, install, std::nullopt);
  }
  if (!translation)
    return translation.takeError();
  std::string bitcode = install.directory;
  if (!suitsClang(install) || !translation->files.empty())
    if (Error error = storePrivately(system, completeFolder(install, std::move(*translation)))
                          .moveInto(bitcode))
      return error;
  Expected<std::string> root = classicRoot(system, install, bitcode);
  if (!root)
    return root.takeError();
  // No comments: an unquoted `eval $(...)` joins the lines, and a comment would hide the rest.
  return compose(
      "export ROCM_PATH={0}\nexport HIP_DEVICE_LIB_PATH={1}\nexport DEVICE_LIB_PATH={1}\n",
      shellWord(*root), shellWord(bitcode));
}

bool isSetByShellEnvironment(StringRef variable) {
  return isOneOf(variable, {"ROCM_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH"});
}

} // namespace bcresolve
