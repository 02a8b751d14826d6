#include "protocol/pool.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Threading.h>

#include <condition_variable>
#include <csignal>
#include <list>
#include <mutex>
#include <pthread.h>

namespace bcresolve {

class Pool::State {
public:
  explicit State(const Policy &policy) : policy_(policy) {}
  ~State() {
    {
      const std::lock_guard lock(mutex_);
      idle_.clear();
    }
    emptied_.notify_all();
    if (janitor_)
      pthread_join(*janitor_, nullptr);
  }

  /// In a forked child, the workers, the thread and any held lock are still the parent's.
  bool isInherited() const { return owner_ != getpid(); }

  std::unique_ptr<Lease> lease(Seconds patience) {
    std::unique_lock lock(mutex_);
    // With one leased there is no need to ask the kernel for the number of cores.
    if (!returned_.wait_for(lock, patience, [&] { return leased_ == 0 || leased_ < capacity(); }))
      return nullptr;
    auto lease = std::make_unique<Lease>(*this);
    ++leased_;
    if (!idle_.empty()) {
      lease->channel = std::move(idle_.back().channel);
      idle_.pop_back();
    }
    return lease;
  }

  void takeBack(std::unique_ptr<Channel> channel) noexcept {
    const std::lock_guard lock(mutex_);
    --leased_;
    returned_.notify_one();
    try {
      if (channel && (janitorIsAwake_ || startJanitor()))
        idle_.push_back({std::move(channel), Clock::now() + policy_.idleLimit});
    } catch (const std::bad_alloc &) {
      return; // The worker has ended, and the next job starts another.
    }
  }

private:
  struct Idle {
    std::unique_ptr<Channel> channel;
    Clock::time_point end;
  };

  /// A worker that ended by itself would stay as a zombie until the host's next call. So a thread,
  /// which lives only while there are idle workers, ends and reaps them.
  bool startJanitor() {
    if (janitor_)
      pthread_join(*std::exchange(janitor_, std::nullopt), nullptr);
    // The host's signals must not go to a thread that it knows nothing of.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto body = [](void *self) -> void * {
      static_cast<State *>(self)->endIdleChildren();
      return nullptr;
    };
    if (pthread_t thread = {}; pthread_create(&thread, nullptr, body, this) == 0)
      janitor_ = thread;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return janitorIsAwake_ = janitor_.has_value();
  }

  void endIdleChildren() {
    std::unique_lock lock(mutex_);
    while (!idle_.empty()) {
      if (const Clock::time_point end = idle_.front().end; Clock::now() < end) {
        emptied_.wait_until(lock, end);
        continue;
      }
      std::unique_ptr<Channel> ending = std::move(idle_.front().channel);
      idle_.pop_front();
      lock.unlock();
      ending.reset();
      lock.lock();
    }
    janitorIsAwake_ = false;
  }

  size_t capacity() const {
    return policy_.mostChildren ? *policy_.mostChildren
                                : llvm::hardware_concurrency().compute_thread_count();
  }

  const Policy &policy_;
  const pid_t owner_ = getpid();
  std::mutex mutex_;
  std::condition_variable returned_, emptied_;
  size_t leased_ = 0;
  /// The longest idle first.
  std::list<Idle> idle_;
  std::optional<pthread_t> janitor_;
  bool janitorIsAwake_ = false;
};

Pool::Lease::~Lease() {
  if (!keepsChild)
    channel.reset();
  state_.takeBack(std::move(channel));
}

Pool::Pool(ChildPrograms programs, std::string program, Policy policy)
    : programs_(std::move(programs)), program_(std::move(program)), policy_(std::move(policy)),
      state_(new State(policy_)) {}

Pool::~Pool() {
  State *last = state_;
  if (last->isInherited())
    llvm::BuryPointer(last);
  else
    delete last;
}

Expected<std::unique_ptr<Channel>> Pool::open(const Activity &activity) const {
  return Channel::open(programs_, program_, policy_.setup, activity);
}

Pool::State &Pool::state() const {
  State *current = state_;
  if (current->isInherited()) {
    auto fresh = std::make_unique<State>(policy_);
    if (state_.compare_exchange_strong(current, fresh.get()))
      llvm::BuryPointer(std::exchange(current, fresh.release()));
  }
  return *current;
}

std::unique_ptr<Pool::Lease> Pool::lease(Seconds patience) const {
  return state().lease(patience);
}

} // namespace bcresolve
