// From a job's files to one module and the objects that go with it.
#pragma once

#include "protocol/messages.h"
#include "worker/link/module_io.h"
#include "worker/link/objects.h"

namespace bcresolve::worker {

struct Program {
  /// `target` chooses among the entries of a bundle, and may be empty.
  static Expected<Program> read(const Job &job, StringRef target, IntrinsicsFor intrinsics);

  /// With only objects, it holds just their settings.
  ParsedModule module;
  std::vector<ObjectInput> objects = {};
  bool hasIr = true;
  IntrinsicsFor intrinsics = IntrinsicsFor::ThisLlvm;
  /// By symbol, an input that leaves it undefined, if there are several files.
  std::map<std::string, std::string> users = {};
};

} // namespace bcresolve::worker
