#include "driver/shared_results.h"

#include "support/fork_lock.h"

#include <thread>

namespace bcresolve {

struct SharedResults::Result {
  enum State { Awaited, Made, GivenUp };
  std::atomic<State> state = Awaited;
  std::string bytes;
  const pid_t process = getpid();

  /// In a forked child, the thread that was making it is gone.
  bool willCome() const { return state == Made || (state == Awaited && process == getpid()); }
};

SharedResults::Claim::~Claim() {
  if (result_ && isMaker_ && result_->state == Result::Awaited)
    result_->state = Result::GivenUp;
}

void SharedResults::Claim::publish(std::string bytes) const {
  result_->bytes = std::move(bytes);
  result_->state = Result::Made;
}

Expected<const std::string *> SharedResults::Claim::await(Activity &activity) const {
  // A condition variable's lock could be held at a fork.
  while (result_->state == Result::Awaited) {
    if (Error error = checkCancelled(activity))
      return error;
    const ForkUnlock unlock;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return result_->state == Result::Made ? &result_->bytes : nullptr;
}

SharedResults::Claim SharedResults::claim(StringRef key, bool keeps) const {
  // All of ocml for a dozen targets, and about 20 MB.
  constexpr size_t mostKept = 6000;
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<Result> known = results_.lookup(key).lock(); known && known->willCome())
    return {std::move(known), /*isMaker=*/false};
  if (kept_.size() >= mostKept)
    kept_.clear();
  if (results_.size() >= nextSweep_) {
    for (auto &entry : llvm::make_early_inc_range(results_))
      if (entry.second.expired())
        results_.erase(entry.first());
    nextSweep_ = 2 * results_.size() + 64;
  }
  const auto result = std::make_shared<Result>();
  Claim claim(result, /*isMaker=*/true);
  results_[key] = result;
  if (keeps)
    kept_.push_back(result);
  return claim;
}

} // namespace bcresolve
