// From a part's IR to its machine code.
#pragma once

#include "worker/codegen/back_end.h"

namespace bcresolve::worker {

Expected<Generated> generate(const GenerateRequest &request, BackEnds &backEnds);

Expected<LibraryFunction> compileFunction(const FunctionRequest &request, BackEnds &backEnds);

} // namespace bcresolve::worker
