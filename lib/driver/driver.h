// The one way from a job to its artefacts, for `link`, `compile` and `verify`.
//
// A job is a value, so it can be hashed, repeated for each target, and sent away. Parsing and
// linking stay in the caller's process, where the libraries are warm and a cache hit needs no
// other. Code generation goes to a worker process, because LLVM's back end ends the process on
// input that it cannot compile; the worker stays for the next job, because starting it costs more
// than most kernels. Compiling in the caller's process was rejected for the first reason, and a
// fork server for the second: it cannot keep the target machine and the passes. Several targets run
// side by side in several workers, driven from the calling thread. Threads were rejected there: the
// host's crash handlers and callbacks would then run on threads that it never made.
#pragma once

#include "driver/job.h"

namespace bcresolve {

class Engine;
class Records;
struct WorkerRequest;

struct DriverOptions {
  bool quick = false;
  /// Absolute. Empty means that no code is kept on disk.
  std::string cacheFolder = {};
  uint64_t cacheBytes = uint64_t{1} << 30;
  /// Of code generation for one target.
  Seconds timeLimit = std::chrono::hours(1);
};

/// Safe to share between threads.
class Driver {
public:
  /// `engine` must outlive the driver.
  Driver(const Engine &engine, Children children, DriverOptions options = {});
  ~Driver();

  /// On failure, `journal` is that of the target that failed.
  Expected<Artefacts> run(const Job &given, Journal &journal, const Watcher &watcher = {}) const;

  /// Has one of the driver's workers answer a request that is no part of a job.
  Expected<Records> ask(WorkerRequest request, const Watcher &watcher) const;

  /// `plan` with no bytes, and the fingerprint that a job with the default options would have.
  TargetArtefact describe(Plan plan, Journal journal) const;

  struct Parts;

private:
  std::unique_ptr<Parts> parts_;
};

} // namespace bcresolve
