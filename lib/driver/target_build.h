// One target of a job: plan the link, look in the cache, link, compile, inspect.
#pragma once

#include "driver/driver.h"
#include "driver/errands.h"
#include "driver/inputs.h"
#include "driver/library_calls.h"
#include "resolver/engine.h"

namespace bcresolve {

class TargetBuild final : public Errand {
public:
  /// An empty `target` means the default.
  TargetBuild(const Driver::Parts &parts, Job job, std::string target, const Watcher &watcher)
      : parts_(parts), job_(std::move(job)), target_(std::move(target)), watcher_(watcher) {}

  Expected<std::optional<WorkerRequest>> advance(const Records *reply) override;

  const std::string &target() const { return target_; }
  TargetArtefact &artefact() { return artefact_; }

private:
  using Step = Expected<std::optional<WorkerRequest>>;

  Step start();
  Error read();
  Expected<PendingLink> prepareLink(Journal &journal);
  Step writeIr();
  std::optional<Records> findInCache();
  Step findFunctions();
  Step requestFunctions();
  Step storeFunctions(const Records &reply);
  Step requestCode();
  Step finish(const Records &reply);
  Step redoThoroughly();
  Error check(const Records &reply, StringRef record);

  Records newRequest() const;
  WorkerRequest toWorker(const Records &request) const;
  const std::string &setting();
  std::string functionKey(StringRef name);

  const Driver::Parts &parts_;
  /// With the libraries that are found for it.
  Job job_;
  const std::string target_;
  const Watcher &watcher_;

  TargetArtefact artefact_;
  std::optional<Program> program_;
  std::optional<LibraryCalls> libraryCalls_;
  /// By name. An empty one must be inlined.
  std::map<std::string, std::string> functions_;
  /// The functions that the worker has been asked for.
  std::vector<std::string> awaited_;
  std::string setting_;
  std::string cacheKey_;
};

} // namespace bcresolve
