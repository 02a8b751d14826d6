#pragma once

#include "testing.h"

#include <filesystem>
#include <set>
#include <sys/wait.h>

namespace bcresolve::test {

inline std::set<std::string> entriesOf(const std::string &folder) {
  std::set<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    names.insert(entry.path().filename());
  return names;
}

/// Remembers this process's descriptors, to find what a call has left behind.
class Leftovers {
public:
  void checkNone() const {
    CHECK(entriesOf("/proc/self/fd") == descriptors_);
    const bool hasNoChild = waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD;
    CHECK(hasNoChild);
  }

private:
  std::set<std::string> descriptors_ = entriesOf("/proc/self/fd");
};

} // namespace bcresolve::test
