#include "plan/generated_files.h"

#include "plan/control_bitcode.h"
#include "support/output_file.h"
#include "support/private_folder.h"

namespace bcresolve {
namespace {

Expected<std::string> store(const System &system, StringRef name, StringRef contents) {
  Expected<std::string> folder = fillPrivateFolder(system, contents, [&](const std::string &place) {
    const std::string path = joinPath(place, name);
    const auto old = llvm::expectedToOptional(system.read(path));
    return old && (*old)->getBuffer() == contents ? Error::success()
                                                  : writeFileAtomically(path, contents);
  });
  if (!folder)
    return folder.takeError();
  return joinPath(*folder, name);
}

} // namespace

Error storeGeneratedFiles(const System &system, Plan &plan) {
  for (PlannedFile &file : plan.files) {
    if (!file.generated)
      continue;
    Expected<std::string> path =
        store(system, file.name, controlBitcode(*file.control, plan.settings, plan.install->ocml));
    if (!path)
      return path.takeError();
    file.path = std::move(*path);
  }
  return Error::success();
}

} // namespace bcresolve
