#include "measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bcresolve::benchmark {
namespace {

double milliseconds(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

Figures inNewProcess(const Measurement &measurement) {
  int ends[2];
  std::fflush(stdout);
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0)
    throw std::runtime_error("cannot start a process");
  if (child == 0) {
    const Figures figures = measurement();
    _exit(write(ends[1], figures.data(), figures.size() * sizeof(double)) > 0 ? 0 : 1);
  }
  close(ends[1]);
  Figures figures;
  for (double figure = 0; read(ends[0], &figure, sizeof figure) == sizeof figure;)
    figures.push_back(figure);
  close(ends[0]);
  if (int status = 0; waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("a measurement failed");
  return figures;
}

} // namespace

double cpuTime() {
  return milliseconds(CLOCK_THREAD_CPUTIME_ID);
}

double wallTime() {
  return milliseconds(CLOCK_MONOTONIC);
}

double peakMemory() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

std::vector<Figures> takeTurns(const std::vector<Measurement> &measurements, unsigned rounds,
                               double shortestTime) {
  struct Tally {
    double time = 0;
    unsigned runs = 0;
  };
  const auto isDone = [&](const Tally &tally) {
    return tally.runs >= rounds && tally.time >= shortestTime;
  };
  const auto isDueFirst = [&](const Tally &left, const Tally &right) {
    const auto rank = [&](const Tally &tally) {
      return std::pair(isDone(tally), shortestTime > 0 ? tally.time : tally.runs);
    };
    return rank(left) < rank(right);
  };
  std::vector<Tally> tallies(measurements.size());
  std::vector<Figures> means(measurements.size());
  while (!std::all_of(tallies.begin(), tallies.end(), isDone)) {
    const size_t due =
        std::min_element(tallies.begin(), tallies.end(), isDueFirst) - tallies.begin();
    const double start = wallTime();
    const Figures figures = inNewProcess(measurements[due]);
    tallies[due].time += wallTime() - start;
    const unsigned runs = ++tallies[due].runs;
    means[due].resize(figures.size());
    for (size_t index = 0; index < figures.size(); ++index)
      means[due][index] += (figures[index] - means[due][index]) / runs;
  }
  return means;
}

std::string rounded(double value) {
  return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3);
}

} // namespace bcresolve::benchmark
