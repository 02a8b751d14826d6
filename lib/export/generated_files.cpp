#include "export/generated_files.h"

#include "export/control_bitcode.h"
#include "export/translated_files.h"
#include "os/private_folder.h"

namespace bcresolve {

Error storeGeneratedFiles(const System &system, Plan &plan, std::optional<unsigned> reader) {
  if (!plan.install)
    return Error::success();
  const auto stemOf = [&](const PlannedFile &file) {
    return StringRef(file.name).drop_back(plan.install->suffix.size()).str();
  };
  std::vector<std::string> stems;
  for (const PlannedFile &file : plan.files)
    if (!file.generated)
      stems.push_back(stemOf(file));
  Expected<Translation> translation = translateInstall(system, *plan.install, reader, stems);
  if (!translation)
    return translation.takeError();

  for (PlannedFile &file : plan.files) {
    std::string bytes =
        file.generated
            ? controlBitcode(*file.control, plan.settings.with(file.choices), translation->ocml)
            : std::move(translation->files[stemOf(file)]);
    if (bytes.empty())
      continue;
    if (!file.generated)
      file.reason += compose(" (translated for LLVM {0})", *reader);
    Expected<std::string> folder = storePrivately(system, {{{file.name, std::move(bytes)}}});
    if (!folder)
      return folder.takeError();
    file.path = joinPath(*folder, file.name);
  }
  return Error::success();
}

} // namespace bcresolve
