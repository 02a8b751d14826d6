// What the two halves of the sweep share.
#pragma once

#include "support/diagnostic.h"

#include <functional>
#include <map>

namespace bcresolve::sweep {

struct Options {
  /// The bitcode folder of each ROCm release.
  std::map<std::string, std::string, bool (*)(StringRef, StringRef)> releases{versionLess};
  /// The link-kernels program of each LLVM.
  std::map<unsigned, std::string> hosts;
  /// Only these processors, if any are given.
  std::vector<std::string> processors;
  /// Only the maths functions whose names start with one of these, if any are given.
  std::vector<std::string> functions;
  /// Whether the maths is compiled the quick way.
  bool isQuick = false;
  /// How many functions to draw for each cell; 0 takes them all.
  unsigned sample = 0;
  unsigned seed = 1;

  bool includes(StringRef processor) const;
  bool includesFunction(StringRef name) const;
};

/// Each prints its tables in Markdown, and returns the number of faults.
size_t sweepCode(const Options &options);
size_t sweepMaths(const Options &options);

/// Runs `job` for each index on all cores, and shows on stderr the line that each returns.
void runJobs(size_t count, const std::function<std::string(size_t)> &job);

/// The indices below `count` that the options' sample holds, in order. `cell` varies the draw.
std::vector<size_t> drawSample(const Options &options, size_t count, size_t cell);

inline const llvm::ExitOnError orExit("sweep: ", 2);

} // namespace bcresolve::sweep
