// Has the launcher answer one request.
#pragma once

#include "protocol/exchange.h"
#include "protocol/launcher_messages.h"

namespace bcresolve {

/// Gives `programs` a TMPDIR of its own, which is removed however HIP ends.
class TemporaryFolder {
public:
  explicit TemporaryFolder(ChildPrograms &programs);
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

private:
  std::string path_;
};

template <typename Request>
Expected<typename Request::Result> askLauncher(ChildPrograms programs, const Request &request,
                                               Activity activity) {
  const TemporaryFolder folder(programs);
  const Pool pool(std::move(programs), "bcresolve-launcher", {});
  return exchangeOne<typename Request::Result>(pool, encode(Request::kind, request), activity);
}

} // namespace bcresolve
