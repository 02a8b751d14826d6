// One run of a job. Each step is taken for all its targets at once, so that their work shares the
// workers.
#pragma once

#include "driver/driver.h"
#include "driver/job_cache.h"
#include "driver/sources.h"

namespace bcresolve {

class Build {
public:
  /// `job.targets` are canonical, and each there once. One that is empty stands for the default.
  Build(const Driver &driver, Job job, const Supervision &supervision);

  /// On failure, `journal` is that of the target that failed.
  Expected<std::vector<TargetArtefact>> run(Journal &journal);

private:
  struct Target {
    std::string name;
    /// With bitcode in the place of each source, once that is compiled.
    Job job;
    Warnings ofSources = {};
    TargetArtefact artefact = {};
    std::optional<JobEntry> entry = {};
    Linked linked = {};
    /// By name. One with no object must be inlined.
    std::map<std::string, LibraryFunction> functions = {};
    /// For each part.
    std::vector<Generated> generated = {};
  };

  /// A request whose result can be shared: with other parts, threads and processes.
  struct Work {
    Target *target;
    size_t part;
    std::string key;
    /// For a library function.
    std::string function = {};
  };

  Error takeSteps();
  Error compileSources();
  Error takeSource(Target &target, Input &file, CompiledSource compiled);
  void findInCache();
  Error link();
  Error compileFunctions();
  Error generateParts();
  Error generateParts(std::vector<Work> works, std::vector<Work> &unfit);
  Error join();

  GenerateRequest requestFor(const Work &work) const;
  template <typename MakeRequest, typename Take>
  Error obtain(std::vector<Work> works, MakeRequest request, Take take);
  std::vector<Target *> unfinished();
  void finish(Target &target, std::shared_ptr<const std::string> bytes);
  Error absorb(Target &target, Report &report, std::optional<size_t> part = std::nullopt);
  Error blame(Target &target, Diagnostic error);

  const Driver &driver_;
  const Job job_;
  const Supervision &supervision_;
  Activity activity_;
  std::vector<Target> targets_;
  Target *failed_ = nullptr;
  bool usesCache_ = false;
  Warnings ofCache_;
  size_t targetsDone_ = 0, partsDone_ = 0, partCount_ = 0;
};

} // namespace bcresolve
