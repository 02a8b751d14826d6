#pragma once

#include "support/diagnostic.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {

enum class Status { Passed, Failed, Skipped, Warning };

/// One stage of a verification, or one of the doctor's checks.
struct Check {
  std::string name;
  Status status;
  /// What ran and what it showed, or why it did not run.
  Diagnostic finding;
};

inline Check passed(std::string name, std::string reason) {
  return {std::move(name), Status::Passed, {BCR_OK, std::move(reason), ""}};
}
inline Check skipped(std::string name, std::string reason, std::string fix = "") {
  return {std::move(name), Status::Skipped, {BCR_OK, std::move(reason), std::move(fix)}};
}
inline Check failed(std::string name, Error error) {
  return {std::move(name), Status::Failed, takeDiagnostic(std::move(error))};
}

struct Verdict {
  std::vector<Check> checks;
  /// Whether a launch wrote the right values over the sentinel.
  bool ranOnGpu = false;

  bool any(Status status) const {
    return llvm::any_of(checks, [&](const Check &check) { return check.status == status; });
  }
};

} // namespace bcresolve
