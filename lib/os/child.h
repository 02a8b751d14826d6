// One child process, started without disturbing the host: no signal handler, no fork, nothing left.
#pragma once

#include "os/descriptor.h"
#include "support/system.h"

#include <chrono>
#include <functional>

namespace bcresolve {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

/// Where the child programs are, and the environment that they get.
struct ChildPrograms {
  std::string folder;
  Environment environment;
};

/// What children are doing for one call of the host's.
struct Activity {
  /// Such as "code generation".
  std::string name;
  /// The next step if the child dies or runs out of time.
  std::string fix;
  Seconds timeLimit;
  /// Optional.
  std::function<bool()> isCancelled = {};

  /// The time for which any has been at work.
  Seconds spent = {};
  Clock::time_point nextQuestion = {};
};

/// A copy of `descriptor` above every number that a child gets, even if the host has closed its
/// standard descriptors. Not open, with errno set, on failure.
Descriptor withSafeNumber(const Descriptor &descriptor);

/// At most the last `limit` bytes.
std::string readEnd(const Descriptor &file, uint64_t limit);

/// The error for errno, after a descriptor could not be made.
Error cannotPrepare(const Activity &activity);

class Child {
public:
  /// `descriptors` become the child's, from 3 upwards. What it prints is kept in memory.
  static Expected<std::unique_ptr<Child>> start(const ChildPrograms &programs, StringRef program,
                                                ArrayRef<int> descriptors,
                                                const Activity &activity);
  ~Child() { stop(); }

  /// Waits for at most `limit`, and reaps the child if it has ended.
  bool endsWithin(Seconds limit);
  void stop();

  /// Readable once the child has ended; negative before Linux 5.3.
  int endDescriptor() const { return process_.get(); }
  bool hasPrintedTooMuch() const;

  enum class Fault { NoReply, OutOfTime, Flood };
  /// Stops the child, and describes what happened, with its last lines.
  Error failure(Fault fault, const Activity &activity);

private:
  Child() = default;

  std::string program_;
  /// 0 once it is reaped.
  pid_t id_ = 0;
  /// Unset if the host reaped the child first, as it does by ignoring SIGCHLD.
  std::optional<int> status_;
  Descriptor process_, out_, err_;
};

} // namespace bcresolve
