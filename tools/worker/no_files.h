#pragma once

#include <cerrno>
#include <sys/resource.h>

namespace bcresolve::worker {

/// While one lives, this process can open no file. It goes round all that may parse a module's
/// assembly, whose macros can spell `.incbin` and `.include` in any number of ways. LLVM's
/// assembler cannot be given another file system, but with no descriptor to spare the kernel
/// refuses every path, before it looks at it.
class NoFiles {
public:
  NoFiles() {
    getrlimit(RLIMIT_NOFILE, &usual_);
    const rlimit none = {0, usual_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    errno = 0;
  }
  NoFiles(const NoFiles &) = delete;
  NoFiles &operator=(const NoFiles &) = delete;
  ~NoFiles() { setrlimit(RLIMIT_NOFILE, &usual_); }

  /// Whether the last call that failed was an open that this stopped.
  static bool hasJustRefused() {
    rlimit now = {};
    return errno == EMFILE && getrlimit(RLIMIT_NOFILE, &now) == 0 && now.rlim_cur == 0;
  }

private:
  rlimit usual_ = {};
};

} // namespace bcresolve::worker
