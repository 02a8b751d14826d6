#pragma once

#include "support/system.h"

#include <chrono>

namespace bcresolve {

/// Each is by relative path. A link's path may have folders in it.
struct FolderContents {
  std::map<std::string, std::string> files;
  std::map<std::string, std::string> links = {};
};

inline constexpr std::chrono::hours unusedLifetime(30 * 24);

/// A folder with `contents` that only this user can use, in the cache or else the temporary folder.
/// Its name is a hash of the contents, so that processes that fill it at once all agree. Each call
/// puts back what has been deleted. What someone has changed or added stays; if it is in the way, a
/// new folder is made. Other such folders are removed once nothing has used them for
/// `unusedLifetime`, if they hold just what was put there.
Expected<std::string> storePrivately(const System &system, const FolderContents &contents);

} // namespace bcresolve
