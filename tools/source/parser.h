// A process that has parsed one prelude, and forks for each job.
#pragma once

#include "os/descriptor.h"
#include "source/front_end.h"

namespace bcresolve::source {

class Parser {
public:
  /// `hipHeader` is a path, or empty for none.
  Parser(const Prelude &prelude, const std::string &hipHeader, ArrayRef<std::string> earlyDefines);
  Parser(const Parser &) = delete;
  Parser &operator=(const Parser &) = delete;
  ~Parser();

  /// Nothing if the process has died.
  std::optional<Outcome> compile(const Input &file) const;

private:
  Descriptor socket_;
  pid_t process_ = -1;
};

} // namespace bcresolve::source
