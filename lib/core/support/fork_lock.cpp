#include "support/fork_lock.h"

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <thread>
#include <utility>

namespace bcresolve {
namespace {

using namespace std::chrono_literals;

// Counters, because a lock would itself need mending in the child.
std::atomic<int> threadsAtWork;
std::atomic<int> forksWaiting;
thread_local unsigned ownHolds;

/// Both sides give up in the end, since the other may be waiting for a lock of the host's.
template <typename Condition> bool waitUntil(Condition condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(100us);
  }
  return true;
}

void startWork() {
  ++threadsAtWork;
  for (bool isPatient = true; isPatient && forksWaiting > 0; ++threadsAtWork) {
    --threadsAtWork;
    isPatient = waitUntil([] { return forksWaiting == 0; }, 1s);
  }
}

int ownShare() {
  return ownHolds > 0 ? 1 : 0;
}

void beforeFork() {
  int cancelState = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
  ++forksWaiting;
  waitUntil([] { return threadsAtWork == ownShare(); }, 30s);
  pthread_setcancelstate(cancelState, nullptr);
}

void afterForkInParent() {
  --forksWaiting;
}

void afterForkInChild() {
  forksWaiting = 0;
  threadsAtWork = ownShare();
}

/// libc forgets the handlers when the library is unloaded.
[[maybe_unused]] const int watchesForks =
    pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);

} // namespace

ForkLock::ForkLock() {
  if (ownHolds == 0)
    startWork();
  ++ownHolds;
}

ForkLock::~ForkLock() {
  if (--ownHolds == 0)
    --threadsAtWork;
}

ForkUnlock::ForkUnlock() : lifted_(std::exchange(ownHolds, 0)) {
  if (lifted_ > 0)
    --threadsAtWork;
}

ForkUnlock::~ForkUnlock() {
  if (lifted_ > 0)
    startWork();
  ownHolds = lifted_;
}

} // namespace bcresolve
