#include "protocol/exchange.h"

#include "support/fork_lock.h"

#include <list>

namespace bcresolve {
namespace {

/// How soon a cancellation or a time limit is noticed.
constexpr std::chrono::milliseconds slice{50};

class Exchange {
public:
  Exchange(const Pool &pool, OnBytes onReply, Activity &activity)
      : pool_(pool), onReply_(onReply), activity_(activity) {}

  Error run(size_t count, llvm::function_ref<std::string(size_t)> request) {
    for (size_t started = 0; started < count || !running_.empty();) {
      if (Error error = checkCancelled(activity_))
        return error;
      if (std::unique_ptr<Pool::Lease> lease = started < count ? tryToLease() : nullptr) {
        running_.push_back({started, request(started), std::move(lease)});
        ++started;
        if (Error error = send(running_.back()))
          return error;
      } else if (Error error = running_.empty() ? Error::success() : awaitReplies()) {
        return error;
      }
    }
    return Error::success();
  }

private:
  struct Task {
    size_t index;
    std::string request;
    std::unique_ptr<Pool::Lease> lease;
  };

  std::unique_ptr<Pool::Lease> tryToLease() const {
    const ForkUnlock unlock;
    // Waiting for a place while holding another could deadlock with a second thread.
    return pool_.lease(running_.empty() ? Seconds(slice) : Seconds(0));
  }

  Error send(Task &task) {
    std::unique_ptr<Channel> &channel = task.lease->channel;
    if (!channel)
      if (Error error = pool_.open(activity_).moveInto(channel))
        return error;
    channel->begin(task.request);
    return Error::success();
  }

  Error awaitReplies() {
    std::vector<pollfd> watches;
    for (const Task &task : running_)
      task.lease->channel->addWatches(watches);
    const Clock::time_point start = Clock::now();
    {
      const ForkUnlock unlock;
      poll(watches.data(), watches.size(), slice.count());
    }
    activity_.spent += Clock::now() - start;
    for (Task &task : llvm::make_early_inc_range(running_))
      if (Error error = collect(task))
        return error;
    if (!running_.empty() && activity_.spent >= activity_.timeLimit)
      return running_.front().lease->channel->stopForTime(activity_);
    return Error::success();
  }

  Error collect(Task &task) {
    std::unique_ptr<Channel> &channel = task.lease->channel;
    Expected<std::optional<std::string>> reply = channel->proceed(activity_);
    if (reply && !*reply)
      return Error::success();
    if (!reply && channel->diedOfAge()) {
      llvm::consumeError(reply.takeError());
      channel.reset();
      return send(task);
    }
    task.lease->keepsChild = reply && channel->stays();
    const size_t index = task.index;
    running_.remove_if([&](const Task &each) { return &each == &task; });
    return reply ? onReply_(index, std::move(**reply)) : onReply_(index, reply.takeError());
  }

  const Pool &pool_;
  const OnBytes onReply_;
  Activity &activity_;
  std::list<Task> running_;
};

} // namespace

Error checkCancelled(Activity &activity) {
  if (!activity.isCancelled || Clock::now() < activity.nextQuestion)
    return Error::success();
  activity.nextQuestion = Clock::now() + slice / 2;
  // The host's callback may need a lock that a forking thread holds.
  const ForkUnlock unlock;
  if (!activity.isCancelled())
    return Error::success();
  return fail(BCR_ERROR_CANCELLED, "the job was cancelled", "run it again if it is needed");
}

Error exchange(const Pool &pool, size_t count, llvm::function_ref<std::string(size_t)> request,
               OnBytes onReply, Activity &activity) {
  return Exchange(pool, onReply, activity).run(count, request);
}

Error improperReply(const Activity &activity) {
  return fail(BCR_ERROR_CHILD_PROCESS, activity.name + " gave a reply that cannot be read",
              "reinstall libbcresolve: its child programs may be from another release");
}

} // namespace bcresolve
