// Why HIP will not load a file. HIP itself gives one code for nearly every cause.
#pragma once

#include "checks/verdict.h"
#include "launch/hip_runtime.h"
#include "object/code_object.h"
#include "protocol/job.h"

namespace bcresolve {

struct Inspection {
  std::vector<CodeObjectFacts> objects;
  Verdict verdict;
};

/// Judges a code object or a bundle for `target`, or else for each of the machine's GPUs. Fails
/// only if the file cannot be read as either. Nothing is loaded.
Expected<Inspection> judgeLoading(const Driver &driver, const Input &file, StringRef target,
                                  Journal &journal);

} // namespace bcresolve
