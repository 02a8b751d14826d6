// Turns a search's trace into what the user should be told.
#pragma once

#include "search/sources.h"

namespace bcresolve {

/// A warning, with the corrected line, if `source` is a ROCm variable that is set wrongly or that
/// did not lead to the chosen install.
std::optional<Diagnostic> adviseOnVariable(const System &system, const Source &source,
                                           const Findings &findings, const SearchTrace &trace);

/// The error for a search that chose nothing. The first rejection, if any, is its cause.
Diagnostic explainFailure(const Source &firstSource, const SearchTrace &trace,
                          std::optional<Diagnostic> firstRejection);

/// Whether `step` holds, or may hold, an install that is damaged or cannot be read. One that merely
/// does not suit the request is not broken.
bool isBroken(const SearchStep &step);

/// All of them, if no install was chosen.
ArrayRef<SearchStep> stepsBeforeChosen(ArrayRef<SearchStep> trace);

/// The warning for a step that is broken or rejected, in favour of `chosen`.
Diagnostic passedOver(const SearchStep &step, const Install &chosen);

/// A step's outcome in a few words, such as "rejected: ...".
std::string describeOutcome(const SearchStep &step);

/// The step whose install was chosen; null if none was.
const SearchStep *chosenStep(const SearchTrace &trace);

} // namespace bcresolve
