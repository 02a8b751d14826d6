#include "driver/worker.h"

#include "support/fork_hold.h"

#include <array>
#include <fcntl.h>
#include <mutex>
#include <pthread.h>
#include <set>
#include <sys/socket.h>

namespace bcresolve {
namespace {

/// The descriptors that lead to workers. A forked child closes them: it must neither reach its
/// parent's workers nor keep them alive. They change only under a ForkHold.
struct Unshared {
  std::mutex mutex;
  std::set<int> numbers;
};

Unshared &unshared() {
  // Never destroyed, since a thread may still compile at exit; not on the heap, which would leak
  // when the library is unloaded.
  alignas(Unshared) static std::array<std::byte, sizeof(Unshared)> storage;
  static auto *const instance = new (storage.data()) Unshared;
  return *instance;
}

void closeUnshared() {
  for (int number : std::exchange(unshared().numbers, {}))
    close(number);
}

[[maybe_unused]] const int watchesForks = pthread_atfork(nullptr, nullptr, closeUnshared);

/// Takes two new descriptors, and gives the first to `theirs` and the second to `ours`.
bool share(const std::array<int, 2> &ends, Descriptor &theirs, Descriptor &ours) {
  const Descriptor first(ends[0]), second(ends[1]);
  theirs = withSafeNumber(first);
  ours = withSafeNumber(second);
  if (ours.isOpen())
    unshared().numbers.insert(ours.get());
  return theirs.isOpen() && ours.isOpen();
}

} // namespace

Expected<std::unique_ptr<Worker>> Worker::start(const Children &children,
                                                const Activity &activity) {
  const ForkHold forkHold;
  std::unique_ptr<Worker> worker(new Worker);
  Descriptor socket, lifeline;
  {
    const std::lock_guard lock(unshared().mutex);
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 ||
        !share(ends, socket, worker->socket_) || pipe2(ends.data(), O_CLOEXEC) != 0 ||
        !share(ends, lifeline, worker->lifeline_))
      return cannotPrepare(activity);
  }
  if (Error error = Child::start(children, "bcresolve-worker", {"serve"},
                                 {socket.get(), lifeline.get()}, activity)
                        .moveInto(worker->child_))
    return error;
  return worker;
}

Worker::~Worker() {
  const ForkHold forkHold;
  child_.reset();
  const std::lock_guard lock(unshared().mutex);
  for (Descriptor *end : {&socket_, &lifeline_}) {
    const Descriptor closing = std::move(*end);
    unshared().numbers.erase(closing.get());
  }
}

void Worker::begin(StringRef request) {
  unsent_ = request;
  start_ = Clock::now();
}

void Worker::addWatches(std::vector<pollfd> &watches) const {
  watches.push_back(
      {socket_.get(), static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT), 0});
  watches.push_back({child_->endDescriptor(), POLLIN, 0});
}

bool Worker::receive() {
  std::array<char, 32768> block; // NOLINT(*-member-init): only what recv fills is read.
  while (received_.size() <= System::maxFileSize) {
    const ssize_t size = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (size <= 0)
      return size < 0 && (errno == EAGAIN || errno == EINTR);
    received_.append(block.data(), size);
  }
  return true;
}

Expected<std::optional<Records>> Worker::proceed(const Activity &activity) {
  if (!unsent_.empty()) {
    const ssize_t size =
        send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    // A worker that has stopped reading may still have replied.
    if (size >= 0 || (errno != EAGAIN && errno != EINTR))
      unsent_ = unsent_.substr(size >= 0 ? size : unsent_.size());
  }
  // Asked first, so that nothing that it wrote before its end is missed.
  const bool hasEnded = child_->endsWithin(Seconds(0));
  const bool isOpen = receive();
  if (std::optional<Records> reply = Records::parse(received_)) {
    // A limit on CPU time or memory counts the earlier jobs too.
    if (hasServed_ && reply->first("crashed")) {
      hasDied_ = true;
      return child_->failure(Child::Fault::NoReply, activity);
    }
    received_ = std::string();
    hasServed_ = true;
    return reply;
  }
  if (received_.size() > System::maxFileSize || child_->hasPrintedTooMuch())
    return child_->failure(Child::Fault::Flood, activity);
  if (hasEnded || !isOpen) {
    // Its descriptors close a moment before its status can be had.
    child_->endsWithin(Seconds(1));
    hasDied_ = true;
    return child_->failure(Child::Fault::NoReply, activity);
  }
  if (Clock::now() - start_ >= activity.timeLimit)
    return child_->failure(Child::Fault::OutOfTime, activity);
  return std::nullopt;
}

} // namespace bcresolve
