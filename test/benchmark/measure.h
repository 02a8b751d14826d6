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

/// Runs each measurement, always in a new process so that it starts cold, at least `rounds` times
/// and for at least `shortestTime` ms in all. The turn goes to the one that has had the least time,
/// so that all meet the same noise. Gives, for each, the mean of each of its figures: on a shared
/// machine, which has a fast and a slow state, medians jump between the two.
std::vector<Figures> takeTurns(const std::vector<Measurement> &measurements, unsigned rounds,
                               double shortestTime = 0);

/// Three significant digits.
std::string rounded(double value);

} // namespace bcresolve::benchmark
