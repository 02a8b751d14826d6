// Runs pieces of work that need workers, side by side, all from the calling thread.
#pragma once

#include "driver/job.h"
#include "driver/worker_pool.h"

namespace bcresolve {

struct WorkerRequest {
  std::string bytes;
  Activity activity;
};

class Errand {
public:
  virtual ~Errand() = default;

  /// Goes as far as it can without a worker. `reply` answers the last request, and is null at the
  /// start. No request means that the errand is done.
  virtual Expected<std::optional<WorkerRequest>> advance(const Records *reply) = 0;
};

/// Stops all at the first failure, and then sets `failed` to the index of the errand concerned.
Error runErrands(ArrayRef<Errand *> errands, const WorkerPool &pool, const Children &children,
                 const Watcher &watcher, size_t &failed);

} // namespace bcresolve
