// From a job's files to one module and the objects that go with it.
#pragma once

#include "driver/job.h"
#include "driver/module_io.h"
#include "driver/objects.h"
#include "os/records.h"

#include <llvm/ADT/StringMap.h>

namespace bcresolve {

struct Program {
  /// `target` chooses among the entries of a bundle, and may be empty.
  static Expected<Program> read(const Job &job, StringRef target, IntrinsicsFor intrinsics);

  /// Adds the records that carry it to the worker.
  void addTo(Records &request) const;

  /// The name of an input that leaves `symbol` undefined.
  std::string userOf(StringRef symbol) const;
  bool isUsedByObject(StringRef symbol) const;

  /// With only objects, it holds just their settings.
  ParsedModule module;
  std::vector<ObjectInput> objects = {};
  bool hasIr = true;
  IntrinsicsFor intrinsics = IntrinsicsFor::ThisLlvm;
  /// By symbol, if there are several files.
  llvm::StringMap<std::string> users = {};
};

} // namespace bcresolve
