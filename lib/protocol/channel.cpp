#include "protocol/channel.h"

#include "protocol/transport.h"
#include "protocol/wire.h"
#include "support/fork_lock.h"

#include <array>
#include <fcntl.h>
#include <mutex>
#include <pthread.h>
#include <set>
#include <sys/socket.h>

namespace bcresolve {
namespace {

constexpr uint64_t longestReply = 2 * System::maxFileSize;

/// The descriptors that lead to children. A fork of the host closes them: it must neither reach
/// the host's children nor keep them alive. They change only under a ForkLock.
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

Expected<std::unique_ptr<Channel>> Channel::open(const ChildPrograms &programs, StringRef program,
                                                 StringRef setup, const Activity &activity) {
  const ForkLock forkLock;
  std::unique_ptr<Channel> channel(new Channel);
  Descriptor socket, lifeline;
  {
    const std::lock_guard lock(unshared().mutex);
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 ||
        !share(ends, socket, channel->socket_) || pipe2(ends.data(), O_CLOEXEC) != 0 ||
        !share(ends, lifeline, channel->lifeline_))
      return cannotPrepare(activity);
  }
  if (Error error = Child::start(programs, program, {socket.get(), lifeline.get()}, activity)
                        .moveInto(channel->child_))
    return error;
  if (!setup.empty())
    channel->unsentHead_ = encode(setup.str());
  return channel;
}

Channel::~Channel() {
  const ForkLock forkLock;
  child_.reset();
  const std::lock_guard lock(unshared().mutex);
  for (Descriptor *end : {&socket_, &lifeline_}) {
    const Descriptor closing = std::move(*end);
    unshared().numbers.erase(closing.get());
  }
}

void Channel::begin(StringRef request) {
  unsentHead_ += encode(uint64_t{request.size()});
  unsent_ = request;
  sendSome();
}

void Channel::addWatches(std::vector<pollfd> &watches) const {
  watches.push_back(
      {socket_.get(), static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT), 0});
  watches.push_back({child_->endDescriptor(), POLLIN, 0});
}

/// In one call, since each wakes the child.
void Channel::sendSome() {
  std::array<iovec, 2> pieces = {{{unsentHead_.data(), unsentHead_.size()},
                                  {const_cast<char *>(unsent_.data()), unsent_.size()}}};
  msghdr message = {};
  message.msg_iov = pieces.data();
  message.msg_iovlen = pieces.size();
  const ssize_t sent = sendmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && (errno == EAGAIN || errno == EINTR))
    return;
  // A child that has stopped reading may still have replied.
  const size_t done = sent < 0 ? SIZE_MAX : sent, ofHead = std::min(done, unsentHead_.size());
  unsentHead_.erase(0, ofHead);
  unsent_ = unsent_.substr(done - ofHead);
}

bool Channel::receiveSome() {
  std::array<char, 32768> block; // NOLINT(*-member-init): only what recv fills is read.
  while (received_.size() <= longestReply) {
    const ssize_t size = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (size <= 0)
      return size < 0 && (errno == EAGAIN || errno == EINTR);
    received_.append(block.data(), size);
  }
  return true;
}

Expected<std::optional<std::string>> Channel::proceed(const Activity &activity) {
  if (!unsent_.empty())
    sendSome();
  // Asked first, so that nothing that it wrote before its end is missed.
  const bool hasEnded = child_->endsWithin(Seconds(0));
  const bool isOpen = receiveSome();
  constexpr size_t sizeBytes = sizeof(uint64_t);
  if (received_.size() > sizeBytes && decode<uint64_t>(StringRef(received_).take_front(
                                          sizeBytes)) == received_.size() - sizeBytes) {
    const char fate = received_[sizeBytes];
    // A limit on CPU time or memory counts the earlier jobs too.
    hasDied_ = fate == CHILD_CRASHED;
    if (diedOfAge())
      return child_->failure(Child::Fault::NoReply, activity);
    stays_ = fate == CHILD_STAYS;
    hasServed_ = true;
    return std::move(std::exchange(received_, {}).erase(0, sizeBytes + 1));
  }
  if (received_.size() > longestReply || child_->hasPrintedTooMuch())
    return child_->failure(Child::Fault::Flood, activity);
  if (isOpen && !hasEnded)
    return std::nullopt;
  // Its descriptors close a moment before its status can be had.
  child_->endsWithin(Seconds(1));
  hasDied_ = true;
  return child_->failure(Child::Fault::NoReply, activity);
}

Error Channel::stopForTime(const Activity &activity) {
  return child_->failure(Child::Fault::OutOfTime, activity);
}

} // namespace bcresolve
