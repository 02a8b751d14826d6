#pragma once

#include "search/install.h"

namespace bcresolve {

/// Copies of an install's files for a program whose LLVM cannot read them as they are.
struct Translation {
  /// Contents by stem, of the files that need it.
  std::map<std::string, std::string> files;
  /// Of ocml as that program will see it; generated files must agree with it.
  BitcodeSummary ocml;
};

/// With no `reader`, nothing is translated. An `optional` file is left as it is if it has no
/// translation, since the program may never read it.
Expected<Translation> translateInstall(const System &system, const Install &install,
                                       std::optional<unsigned> reader, ArrayRef<std::string> needed,
                                       ArrayRef<std::string> optional = {});

} // namespace bcresolve
