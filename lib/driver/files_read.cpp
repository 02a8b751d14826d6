#include "driver/files_read.h"

#include "object/bundle.h"
#include "object/code_object.h"

#include <llvm/Support/FileSystem.h>

namespace bcresolve {
namespace {

/// Linked IR holds all of its first input, unless that has code for other targets too.
bool isKeptInOutput(const Job &job, const Input &input) {
  return !job.generatesCode() && &input == &job.inputs.front() && !input.source &&
         !isBundle(*input.contents) && !isHostFile(*input.contents);
}

} // namespace

FilesRead::FilesRead(const Job &job, const Artefacts &artefacts) {
  for (const Input &input : job.inputs)
    if (!isKeptInOutput(job, input))
      add("the input", input.path);
  for (const Input &library : job.libraries)
    add("the library", library.path);
  for (const TargetArtefact &target : artefacts.targets) {
    add("OpenMP's runtime", target.openMpRuntime);
    for (const std::string &header : target.headers)
      add("the header", header);
    if (target.plan.install)
      installs_.push_back(target.plan.install);
  }
}

void FilesRead::add(const char *role, std::string path) {
  if (!path.empty())
    files_.emplace_back(role, std::move(path));
}

Error FilesRead::checkIsNoneOf(StringRef output) const {
  namespace fs = llvm::sys::fs;
  fs::file_status old;
  // A terminal or a pipe may well be both read and written.
  if (fs::status(output, old) || !fs::is_regular_file(old))
    return Error::success();
  auto files = files_;
  for (const auto &install : installs_)
    for (const std::string &stem : install->stems)
      files.emplace_back("the device library", install->pathOf(stem));
  for (const auto &[role, path] : files)
    if (fs::file_status read; !fs::status(path, read) && read.getUniqueID() == old.getUniqueID())
      return fail(BCR_ERROR_IO,
                  compose("cannot write {0}: it is {1} {2}", quote(output), role, quote(path)),
                  "name another file for the output");
  return Error::success();
}

} // namespace bcresolve
