// What the driver gives.
#pragma once

#include "plan/plan.h"
#include "search/trace.h"

#include <functional>

namespace bcresolve {

struct TargetArtefact {
  Plan plan;
  Journal journal;
  /// On demand, since the first one reads every library. It may outlive the driver.
  std::function<std::string()> fingerprint;
  std::shared_ptr<const std::string> bytes = {};
  /// Whether none of its code had to be generated. Unset for IR.
  std::optional<bool> isFromCache = std::nullopt;
  /// The path of OpenMP's device runtime, if one was found and linked.
  std::string openMpRuntime = {};
  /// The paths of the headers that its sources read, and the symbol for each name expression.
  std::vector<std::string> headers = {};
  std::map<std::string, std::string> symbols = {};
  /// With the option for them: the workers' seconds in each step, in the order of the steps.
  std::vector<std::pair<std::string, double>> times = {};
};

struct Artefacts {
  /// The one target's bytes, or the bundle.
  std::shared_ptr<const std::string> bytes;
  std::vector<TargetArtefact> targets;
};

} // namespace bcresolve
