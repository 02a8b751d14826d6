// Why HIP will not load a file. HIP itself gives one code for nearly every cause.
#pragma once

#include "driver/job.h"
#include "launch/hip_runtime.h"
#include "object/code_object.h"
#include "verify/verdict.h"

namespace bcresolve {

class Engine;

struct Inspection {
  std::vector<CodeObjectFacts> objects;
  Verdict verdict;
};

/// Judges a code object or a bundle for `target`, or else for each of the machine's GPUs. Fails
/// only if the file cannot be read as either. Nothing is loaded.
Expected<Inspection> judgeLoading(const Engine &engine, const Children &children,
                                  const HipOptions &options, const Input &file, StringRef target,
                                  Journal &journal);

} // namespace bcresolve
