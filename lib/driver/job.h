// What the driver is asked for, and what it gives.
#pragma once

#include "os/child.h"
#include "plan/plan.h"
#include "search/trace.h"

#include <functional>

namespace bcresolve {

struct Input {
  /// For messages.
  std::string name;
  /// Shared, since a job is copied more often than a large module should be.
  std::shared_ptr<const std::string> contents;
  /// The real path of the file that it was read from, if any, which no output may replace.
  std::string path = {};
  /// The name of the archive that it is a member of, if any.
  std::string archive = {};

  static Input of(std::string name, std::string contents) {
    return {std::move(name), std::make_shared<const std::string>(std::move(contents))};
  }
};

enum class Product { Bitcode, IrText, CodeObject, Assembly };

struct Job {
  Product product = Product::CodeObject;
  /// LLVM IR, offload bundles of it or, for a code object, relocatable objects. All are linked.
  std::vector<Input> inputs = {};
  /// LLVM IR or archives of it. Only what the inputs reach is linked.
  std::vector<Input> libraries = {};
  /// None means the inputs' own, else the machine's. Several give an offload bundle.
  std::vector<std::string> targets = {};
  unsigned optimisationLevel = 3;
  /// Unset means as the driver's options say.
  std::optional<bool> quick = std::nullopt;

  bool generatesCode() const {
    return product == Product::CodeObject || product == Product::Assembly;
  }
};

/// Every function is optional, and is called on the thread that runs the job.
struct Watcher {
  /// Asked at the start, and then every 25 to 75 ms while a worker has the job.
  std::function<bool()> isCancelled = {};
  /// After each target.
  std::function<void(size_t done, size_t total)> progressed = {};
  /// With a code object that has yet to be inspected.
  std::function<void(StringRef object)> generated = {};
};

struct TargetArtefact {
  Plan plan;
  Journal journal;
  /// On demand, since the first one reads every library. It may outlive the driver.
  std::function<std::string()> fingerprint;
  std::shared_ptr<const std::string> bytes;
  /// Unset unless code was generated.
  std::optional<bool> isFromCache = std::nullopt;
  /// The path of OpenMP's device runtime, if the driver has found and linked one.
  std::string openMpRuntime = {};
};

struct Artefacts {
  /// The one target's bytes, or the bundle.
  std::shared_ptr<const std::string> bytes;
  std::vector<TargetArtefact> targets;
};

} // namespace bcresolve
