// One running bcresolve-worker, and the exchange of a request for its reply.
#pragma once

#include "os/child.h"
#include "os/records.h"

#include <poll.h>

namespace bcresolve {

class Worker {
public:
  static Expected<std::unique_ptr<Worker>> start(const Children &children,
                                                 const Activity &activity);
  ~Worker();

  /// `request` must live until the reply has come.
  void begin(StringRef request);
  /// Adds what to wait for before the next `proceed`.
  void addWatches(std::vector<pollfd> &watches) const;
  /// Sends and receives what it can without waiting. Nothing, if the reply is still to come.
  Expected<std::optional<Records>> proceed(const Activity &activity);

  /// Whether it has served before, and has now crashed or ended: the request may be blameless.
  bool diedOfAge() const { return hasServed_ && hasDied_; }

private:
  Worker() = default;
  /// Returns false if the worker has closed its end.
  bool receive();

  Descriptor socket_, lifeline_;
  std::unique_ptr<Child> child_;
  StringRef unsent_;
  std::string received_;
  Clock::time_point start_;
  bool hasServed_ = false;
  bool hasDied_ = false;
};

} // namespace bcresolve
