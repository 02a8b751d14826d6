// The files that a job has read, which its output must not replace.
#pragma once

#include "driver/artefacts.h"
#include "protocol/job.h"

namespace bcresolve {

class FilesRead {
public:
  FilesRead() = default;
  FilesRead(const Job &job, const Artefacts &artefacts);

  /// `role` completes "it is ...", as "the input" does.
  void add(const char *role, std::string path);

  /// Fails if `output` leads to one of them, by any name or link.
  Error checkIsNoneOf(StringRef output) const;

private:
  std::vector<std::pair<const char *, std::string>> files_;
  std::vector<std::shared_ptr<const Install>> installs_;
};

} // namespace bcresolve
