#include "plan/shell_environment.h"

#include "plan/generated_files.h"
#include "search/install_details.h"
#include "support/private_folder.h"

#include <llvm/Support/FileSystem.h>

namespace bcresolve {
namespace {

using Links = std::vector<std::pair<std::string, std::string>>;

constexpr const char *classicFolder = "amdgcn/bitcode";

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

/// ROCm has dropped its daz and sqrt files, but clang up to 22 refuses a folder without them.
Expected<std::vector<PlannedFile>> generateDroppedFiles(const System &system,
                                                        const Install &install) {
  std::vector<PlannedFile> generated;
  if (install.isBundle())
    return generated;
  for (bool on : {false, true}) {
    Plan plan{{}, std::make_shared<Install>(install)};
    plan.settings.daz = plan.settings.correctlyRoundedSqrt = on;
    for (Control control : {Control::Daz, Control::CorrectlyRoundedSqrt})
      if (const std::string stem = controlStem(control, plan.settings); !install.has(stem))
        plan.files.push_back({stem + install.suffix, "", "", control, /*generated=*/true});
    if (Error error = storeGeneratedFiles(system, plan))
      return error;
    generated.insert(generated.end(), plan.files.begin(), plan.files.end());
  }
  return generated;
}

Links bitcodeLinks(const Install &install, ArrayRef<PlannedFile> generated) {
  if (generated.empty())
    return {{classicFolder, install.directory}};
  Links links;
  for (const std::string &stem : install.stems)
    links.emplace_back(joinPath(classicFolder, stem + install.suffix), install.pathOf(stem));
  for (const PlannedFile &file : generated)
    links.emplace_back(joinPath(classicFolder, file.name), file.path);
  return links;
}

/// MLIR and older XLA know only ROOT/amdgcn/bitcode and ROOT/llvm/bin/ld.lld. An install of another
/// shape gets a root of links that has that shape, and that leads to the rest of the real root.
Expected<std::string> classicRoot(const System &system, const Install &install,
                                  ArrayRef<PlannedFile> generated) {
  if (generated.empty() &&
      system.realPath(joinPath(install.root, classicFolder)) == install.realDirectory)
    return install.root;
  Links links = bitcodeLinks(install, generated);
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
  Expected<std::vector<PlannedFile>> generated = generateDroppedFiles(system, install);
  if (!generated)
    return generated.takeError();
  Expected<std::string> root = classicRoot(system, install, *generated);
  if (!root)
    return root.takeError();
  // No comments: `eval $(...)` without quotes would join the lines, and a comment would hide the
  // rest.
  return compose(
      "export ROCM_PATH={0}\nexport HIP_DEVICE_LIB_PATH={1}\nexport DEVICE_LIB_PATH={1}\n",
      shellWord(*root),
      shellWord(generated->empty() ? install.directory : joinPath(*root, classicFolder)));
}

} // namespace bcresolve
