// The one way from a job to its artefacts, for `link`, `compile` and `verify`.
//
// The host only schedules and caches. Workers read, link, generate and check, because LLVM can
// crash or hang on a damaged module, and ends its process on one that it cannot compile. They stay
// for the next job, with their libraries and code generators warm; a fork server was rejected
// because it could keep neither. Each step is a typed request, and build.cpp has them in order.
#pragma once

#include "driver/artefacts.h"
#include "driver/code_cache.h"
#include "driver/shared_results.h"
#include "resolver/engine.h"
#include "resolver/fingerprint.h"

namespace bcresolve {

/// How a job is run, as opposed to what it makes. The functions are optional, and are called on the
/// thread that runs the job.
struct Supervision {
  /// Asked at the start, and then every 25 to 75 ms.
  std::function<bool()> isCancelled = {};
  std::function<void(size_t done, size_t total)> finishedTarget = {}, finishedPart = {};
  /// For each target. Unset means as the options say.
  std::optional<Seconds> timeLimit = std::nullopt;
  bool usesCache = true;
};

/// Safe to share between threads.
class Driver {
public:
  Driver(const System &system, const Options &options, std::string programFolder,
         uint64_t cacheBytes = defaultCacheBytes);

  const Options &options() const { return options_; }
  const System &system() const { return engine_.system(); }
  /// For what needs no module.
  const Engine &engine() const { return engine_; }
  const ChildPrograms &programs() const { return programs_; }
  const Pool &workers() const { return workers_; }

  /// On failure, `journal` is that of the target that failed.
  Expected<Artefacts> run(const Job &given, Journal &journal,
                          const Supervision &supervision = {}) const;

  /// A plan of the engine's, with the fingerprint that a job with the default options would have.
  TargetArtefact describe(Plan plan, Journal journal) const;

private:
  friend class Build;

  using Installs = std::function<std::vector<std::shared_ptr<const Install>>()>;
  std::function<std::string()> fingerprintOf(const Job &job, const Plan &plan,
                                             Installs installs) const;

  const Options options_;
  const Engine engine_;
  const ChildPrograms programs_;
  const Pool workers_, sourceWorkers_;
  const std::shared_ptr<const Fingerprinter> fingerprinter_;
  const CodeCache cache_;
  const SharedResults results_;
};

} // namespace bcresolve
