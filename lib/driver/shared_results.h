// The results of workers' requests, by key, so that no two threads of a driver make the same one.
#pragma once

#include "protocol/exchange.h"

#include <llvm/ADT/StringMap.h>

#include <mutex>

namespace bcresolve {

/// Safe to share between threads.
class SharedResults {
public:
  struct Result;

  /// A share in one result, which lives for as long as any does. The first makes it.
  class Claim {
  public:
    Claim(std::shared_ptr<Result> result, bool isMaker)
        : result_(std::move(result)), isMaker_(isMaker) {}
    Claim(Claim &&) = default;
    /// Tells those who wait if the result will never come.
    ~Claim();

    bool isMaker() const { return isMaker_; }
    void publish(std::string bytes) const;
    /// Null if its maker has given up.
    Expected<const std::string *> await(Activity &activity) const;

  private:
    std::shared_ptr<Result> result_;
    const bool isMaker_;
  };

  /// With `keeps`, the result stays after its last claim, up to a limit on their number.
  Claim claim(StringRef key, bool keeps) const;

private:
  mutable std::mutex mutex_;
  mutable llvm::StringMap<std::weak_ptr<Result>> results_;
  mutable std::vector<std::shared_ptr<Result>> kept_;
  mutable size_t nextSweep_ = 0;
};

} // namespace bcresolve
