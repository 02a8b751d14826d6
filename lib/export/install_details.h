// Facts about an install that play no part in choosing it, and so are looked up only on request.
#pragma once

#include "search/install.h"

namespace bcresolve {

/// The ROCm release, such as "6.4.3"; nothing if the install does not say.
std::optional<std::string> findRocmVersion(const System &system, const Install &install);

/// Such as "ROCm 6.4.3, built by LLVM 19.1.7, 62 targets".
std::string describeInstall(const System &system, const Install &install);

struct LinkerProgram {
  std::string path;
  /// False if it comes from PATH.
  bool isOwn = false;
};

/// The install's own ld.lld, else the newest on PATH.
std::optional<LinkerProgram> findLinker(const System &system, const Install &install);

} // namespace bcresolve
