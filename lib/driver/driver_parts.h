// What the jobs of one driver share.
#pragma once

#include "driver/code_cache.h"
#include "driver/driver.h"
#include "driver/function_store.h"
#include "driver/worker_pool.h"
#include "resolver/fingerprint.h"

namespace bcresolve {

struct Driver::Parts {
  const Engine &engine;
  const Children children;
  const DriverOptions options;
  const std::shared_ptr<const Fingerprinter> fingerprinter;
  const CodeCache cache{options.cacheFolder, options.cacheBytes};
  const FunctionStore functions{cache};
  const WorkerPool workers = {};

  /// Never at -O0, which is for debugging.
  bool isQuick(const Job &job) const {
    return job.quick.value_or(options.quick) && job.optimisationLevel > 0;
  }
  std::function<std::string()> fingerprintOf(const Job &job, const Plan &plan) const;
  /// All but the inputs that decides the code. Unlike the fingerprint, it ignores other installs.
  std::string settingOf(const Job &job, const Plan &plan) const;
};

} // namespace bcresolve
