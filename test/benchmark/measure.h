#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bcresolve::benchmark {

/// CPU time of the calling thread, and elapsed time, in milliseconds.
double cpuTime();
double wallTime();

/// The most memory that this process has held, in MB.
double peakMemory();

using Figures = std::vector<double>;
using Measurement = std::function<Figures()>;

/// Runs the measurements in turn, `rounds` times over, each in a new process so that it starts
/// cold. A quick one is repeated until its turn has lasted `shortestTurn` ms, so that it meets as
/// much of the machine's noise as a slow one. Gives, for each, the median of each of its figures.
std::vector<Figures> takeTurns(const std::vector<Measurement> &measurements, unsigned rounds,
                               double shortestTurn = 0);

/// Three significant digits.
std::string rounded(double value);

} // namespace bcresolve::benchmark
