// The record of a search. Errors, explanations, JSON and the debug log all render this.
#pragma once

#include "search/install.h"

namespace bcresolve {

enum class Outcome {
  NotSet,
  Absent,
  /// The place is there but holds no device library.
  Empty,
  /// An install already seen by another path.
  Duplicate,
  Rejected,
  /// It could serve the request, but another was preferred.
  Usable,
  Chosen
};

inline constexpr llvm::StringLiteral builtInOrigin = "built-in";

struct SearchStep {
  /// What led here: a flag, a variable, or the name of a place.
  std::string origin;
  /// The place searched or, with an install, its bitcode folder.
  std::string path;
  Outcome outcome = Outcome::NotSet;
  std::string detail = {};
  std::shared_ptr<const Install> install = {};
  /// The row of the layout table that matched, if one did.
  std::string layout = {};
  /// For an Empty place: whether the rest of ROCm seems to be there.
  bool looksLikeRocm = false;
  /// For an Empty place: why a folder could not be listed, if one could not.
  std::error_code listingError = {};
  /// For a Rejected install: the code of the reason.
  bcr_error_code rejection = BCR_OK;

  bool isBuiltIn() const { return origin == builtInOrigin; }
  /// True for exactly one step of each install.
  bool isVerdict() const { return install && outcome != Outcome::Duplicate; }
};

using SearchTrace = std::vector<SearchStep>;

/// What an operation has to tell besides its result, whether or not it succeeds.
struct Journal {
  SearchTrace trace;
  Warnings warnings;
};

} // namespace bcresolve
