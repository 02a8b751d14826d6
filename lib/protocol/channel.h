// One running child, and the exchange of a request for its reply.
#pragma once

#include "os/child.h"

#include <poll.h>

namespace bcresolve {

class Channel {
public:
  /// `setup`, unless it is empty, is sent before the first request and gets no reply.
  static Expected<std::unique_ptr<Channel>> open(const ChildPrograms &programs, StringRef program,
                                                 StringRef setup, const Activity &activity);
  ~Channel();

  /// `request` must live until the reply has come.
  void begin(StringRef request);
  /// Adds what to wait for before the next `proceed`.
  void addWatches(std::vector<pollfd> &watches) const;
  /// Sends and receives what it can without waiting. Gives the reply without its fate, or nothing
  /// if that is still to come.
  Expected<std::optional<std::string>> proceed(const Activity &activity);
  Error stopForTime(const Activity &activity);

  /// After a reply: whether the child waits for another request.
  bool stays() const { return stays_; }
  /// Whether it has served before, and has now crashed or ended: the request may be blameless.
  bool diedOfAge() const { return hasServed_ && hasDied_; }

private:
  Channel() = default;
  void sendSome();
  /// Returns false if the child has closed its end.
  bool receiveSome();

  Descriptor socket_, lifeline_;
  std::unique_ptr<Child> child_;
  /// The setup and the request's size, and then the request.
  std::string unsentHead_;
  StringRef unsent_;
  std::string received_;
  bool stays_ = false, hasServed_ = false, hasDied_ = false;
};

} // namespace bcresolve
