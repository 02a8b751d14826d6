#include "driver/saved_steps.h"

#include "driver/files_read.h"
#include "os/output_file.h"

#include <llvm/Support/FileSystem.h>

namespace bcresolve {

void addTimes(StepTimes &totals, const StepTimes &more) {
  for (const auto &step : more) {
    const auto known =
        llvm::find_if(totals, [&](const auto &each) { return each.first == step.first; });
    if (known == totals.end())
      totals.push_back(step);
    else
      known->second += step.second;
  }
}

Error saveStep(const Driver &driver, const Job &job, StringRef target, std::optional<size_t> part,
               StringRef step, StringRef contents) {
  const std::string folder = driver.system().absolute(driver.options().saveTemps);
  // If it fails, so does the write, which says why.
  std::ignore = llvm::sys::fs::create_directories(folder);
  const auto [stem, extension] = step.rsplit('.');
  const std::string path =
      joinPath(folder, compose("{0}{1}{2}{3}.{4}", target, target.empty() ? "" : ".", stem,
                               part ? compose(".{0}", *part) : "", extension));
  FilesRead inputs;
  for (const std::vector<Input> *files : {&job.inputs, &job.libraries})
    for (const Input &file : *files)
      inputs.add("the input", file.path);
  if (Error error = inputs.checkIsNoneOf(path))
    return error;
  return writeFileAtomically(path, contents);
}

} // namespace bcresolve
