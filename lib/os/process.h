// Runs a child program for one request.
#pragma once

#include "os/child.h"
#include "os/records.h"

namespace bcresolve {

struct ChildRequest {
  /// The program's name in the folder.
  std::string program;
  std::vector<std::string> arguments;
  std::vector<StringRef> inputs;
  Seconds timeLimit;
  /// What the child is doing, for messages: "code generation".
  std::string activity;
  /// The next step if it dies or runs out of time.
  std::string fix;
  /// Gives it a TMPDIR of its own, which is removed however the child ends.
  bool makesTemporaryFiles = false;
};

/// Fails if the child cannot start, or ends without a whole reply. An "error" record is a reply.
Expected<Records> runChild(const Children &children, const ChildRequest &request);

} // namespace bcresolve
