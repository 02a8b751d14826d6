// Makes fork() wait until no other thread is at work in this library.
//
// A child has only the thread that forked, so a lock that another thread held stays held for good.
// That goes for our own locks, for LLVM's and for those that guard the first use of a static, so
// the whole of a call is covered, not each lock. Dropping the caches in the child was rejected: it
// mends only our own locks, and makes every child read the libraries again.
#pragma once

namespace bcresolve {

/// One for each way into the library, and for each thread that it starts. They may nest.
class ForkLock {
public:
  ForkLock();
  ~ForkLock();
  ForkLock(const ForkLock &) = delete;
  ForkLock &operator=(const ForkLock &) = delete;
};

/// Lifts this thread's holds while it waits, with no lock, for a child, a thread or a pipe.
class ForkUnlock {
public:
  ForkUnlock();
  ~ForkUnlock();
  ForkUnlock(const ForkUnlock &) = delete;
  ForkUnlock &operator=(const ForkUnlock &) = delete;

private:
  const unsigned lifted_;
};

} // namespace bcresolve
