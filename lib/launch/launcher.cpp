#include "launch/launcher.h"

#include <llvm/Support/FileSystem.h>

#include <cstdlib>

namespace bcresolve {

// If it cannot be made, the child could not have left a file there either.
TemporaryFolder::TemporaryFolder(ChildPrograms &programs) {
  std::string &variable = programs.environment["TMPDIR"];
  std::string path = joinPath(variable.empty() ? "/tmp" : variable, "bcresolve-XXXXXX");
  variable = mkdtemp(path.data()) ? path_ = path : parentPath(path);
}

TemporaryFolder::~TemporaryFolder() {
  if (!path_.empty())
    std::ignore = llvm::sys::fs::remove_directories(path_);
}

} // namespace bcresolve
