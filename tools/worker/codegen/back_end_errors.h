// Turns what stopped the back end into an error with a next step.
#pragma once

#include "protocol/messages.h"
#include "worker/codegen/causes.h"

namespace bcresolve::worker {

struct BackEndFailure {
  /// In LLVM's words.
  std::string message;
  bool isCrash = false;
  std::optional<Cause> cause = std::nullopt;
  /// Whether assembly has asked for a file.
  bool readsFile = false;
  /// An intrinsic that the processor has no instruction for.
  std::string unselected = {};
};

Diagnostic backEndError(const BackEndFailure &failure, const Origin &origin,
                        const MachineChoice &machine);

Diagnostic backEndWarning(StringRef message);

/// One that the back end has removed as unfit for the processor.
struct DroppedFunction {
  std::string name, missingFeature;
};

Diagnostic droppedFunctionError(ArrayRef<DroppedFunction> functions, const Origin &origin,
                                const MachineChoice &machine);

} // namespace bcresolve::worker
