// The children that run one program for one resolver: as many as work at once, up to a limit.
#pragma once

#include "protocol/channel.h"

#include <atomic>

namespace bcresolve {

/// Safe to share between threads. In a forked child it starts afresh.
class Pool {
  class State;

public:
  /// A place in the pool, with the child that last had it, if that is still there.
  class Lease {
  public:
    explicit Lease(State &state) : state_(state) {}
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    /// Ends the child, unless `keepsChild`.
    ~Lease();

    std::unique_ptr<Channel> channel;
    bool keepsChild = false;

  private:
    State &state_;
  };

  struct Policy {
    /// What each child is sent first.
    std::string setup = {};
    /// Unset means one for each core.
    std::optional<unsigned> mostChildren = std::nullopt;
    /// A child that has had nothing to do for so long is ended.
    Clock::duration idleLimit = std::chrono::minutes(1);
  };

  Pool(ChildPrograms programs, std::string program, Policy policy);
  ~Pool();

  /// Null if every place is still taken after `patience`.
  std::unique_ptr<Lease> lease(Seconds patience) const;
  /// Starts a child, for a lease that has none.
  Expected<std::unique_ptr<Channel>> open(const Activity &activity) const;

private:
  State &state() const;

  const ChildPrograms programs_;
  const std::string program_;
  const Policy policy_;
  mutable std::atomic<State *> state_;
};

} // namespace bcresolve
