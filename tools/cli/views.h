// Results as text for people.
#pragma once

#include "console.h"

namespace bcresolve::cli {

void printVerification(Console &console, const bcr_verdict *verdict);
void printDiagnosis(Console &console, const bcr_verdict *verdict);
void printInspection(Console &console, const bcr_verdict *verdict);
void printInstalls(Console &console, const bcr_installs *installs);
void printTargets(Console &console, const bcr_targets *targets);

} // namespace bcresolve::cli
