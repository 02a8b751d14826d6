// Spreads the work-groups over threads. One thread runs the waves of a group in turn.
#include "emulator/fault.h"
#include "emulator/program.h"
#include "emulator/start.h"

#include <cfenv>
#include <sched.h>
#include <thread>

namespace bcresolve::emulator {
namespace {

using Clock = std::chrono::steady_clock;
using State = Wave::State;

/// What the threads of a dispatch share.
struct Run {
  explicit Run(const Kernel &kernel) : kernel(kernel), program(kernel) {}

  const Kernel &kernel;
  Program program;
  std::array<uint64_t, 3> groups = {};
  Clock::time_point deadline = Clock::time_point::max();

  std::atomic<uint64_t> nextGroup = 0, instructions = 0;
  /// A group after one that has failed is not run, so the fault is the same on any number of cores.
  std::atomic<uint64_t> endGroup = 0;
  std::mutex mutex;
  std::optional<Fault> fault;
};

class GroupRunner {
public:
  explicit GroupRunner(Run &run) : run(run), kernel(run.kernel) {
    if (const auto &serve = kernel.dispatch->serveHost)
      group.serveHost = [&run, &serve] {
        const std::lock_guard lock(run.mutex);
        return serve();
      };
  }

  void runGroups() {
    for (number = run.nextGroup++; number < run.endGroup; number = run.nextGroup++) {
      start();
      finish();
    }
    for (const Wave &wave : waves)
      run.instructions += wave.executed;
  }

private:
  void start() {
    const Packet &packet = *kernel.dispatch->packet;
    const uint32_t id[] = {static_cast<uint32_t>(number % run.groups[0]),
                           static_cast<uint32_t>(number / run.groups[0] % run.groups[1]),
                           static_cast<uint32_t>(number / run.groups[0] / run.groups[1])};
    group.id = {id[0], id[1], id[2]};
    for (unsigned axis = 0; axis < 3; ++axis)
      group.size[axis] = std::min<uint32_t>(
          packet.groupSize[axis], packet.gridSize[axis] - id[axis] * packet.groupSize[axis]);
    group.lds.assign(packet.ldsBytes, static_cast<char>(0xFF));
    count = (group.size[0] * group.size[1] * group.size[2] + kernel.waveSize - 1) / kernel.waveSize;
    waves.resize(std::max<size_t>(waves.size(), count));
    lastRun.assign(count, nullptr);
    for (unsigned index = 0; index < count; ++index)
      startWave(waves[index], kernel, group, index);
  }

  /// For long enough to pay for the change, and short enough for a wave that waits on another.
  void step(Wave &wave) {
    constexpr unsigned turn = 4096;
    const Instruction *last = lastRun[wave.indexInGroup];
    unsigned done = 0;
    for (; done < turn && wave.state == State::Running; ++done) {
      last = last ? &run.program.after(*last, wave.pc) : &run.program.at(wave.pc);
      wave.pc = last->end;
      if (wave.isLoading()) {
        for (const Operand &operand : last->registers)
          wave.checkArrived(operand);
        if (wave.state == State::Faulted)
          break;
      }
      last->action(wave);
    }
    wave.executed += done;
    lastRun[wave.indexInGroup] = last;
  }

  /// As on the hardware, a wave that has ended counts as having arrived.
  void releaseBarrier() {
    unsigned completed = ~0U;
    for (unsigned index = 0; index < count; ++index)
      if (waves[index].state != State::Ended)
        completed = std::min(completed, waves[index].barrierSignals);
    for (unsigned index = 0; index < count; ++index)
      if (waves[index].state == State::AtBarrier && waves[index].barrierWaits <= completed)
        waves[index].state = State::Running;
  }

  Wave *firstIn(State state) {
    const auto end = waves.begin() + count;
    const auto found =
        std::find_if(waves.begin(), end, [&](const Wave &each) { return each.state == state; });
    return found == end ? nullptr : &*found;
  }

  void finish() {
    while (number < run.endGroup) {
      for (unsigned index = 0; index < count; ++index) {
        Wave &wave = waves[index];
        step(wave);
        if (wave.state == State::Faulted)
          return report(wave);
        if (wave.state == State::Sleeping)
          wave.state = State::Running;
      }
      releaseBarrier();
      Wave *running = firstIn(State::Running), *waiting = firstIn(State::AtBarrier);
      const bool isLate = Clock::now() > run.deadline;
      if (waiting && (!running || isLate)) {
        waiting->fail(
            FaultKind::Barrier,
            running ? "a barrier has not completed within the time limit: wave " +
                          std::to_string(running->indexInGroup) + " does not reach it"
                    : "a barrier cannot complete: every wave waits, and not all have signalled");
        return report(*waiting);
      }
      if (isLate && (running || number + 1 < run.endGroup)) {
        Wave &wave = running ? *running : waves.front();
        wave.fail(FaultKind::TimeLimit, "it has not ended within the time limit");
        return report(wave);
      }
      if (!running)
        return;
    }
  }

  void report(const Wave &wave) {
    const Dispatch &dispatch = *kernel.dispatch;
    const Instruction &instruction = *lastRun[wave.indexInGroup];
    Site site;
    site.group = group.id;
    site.workItem = workItemOf(group, wave.indexInGroup * wave.lanes + wave.faultLane);
    site.instruction = instruction.text;
    site.offset = static_cast<int64_t>(instruction.address -
                                       (dispatch.file.empty() ? kernel.entry : dispatch.fileBase));
    const std::lock_guard lock(run.mutex);
    if (number >= run.endGroup)
      return;
    run.endGroup = number;
    run.fault = Fault{wave.faultKind, wave.faultText, dispatch.kernel, site};
  }

  Run &run;
  const Kernel &kernel;
  uint64_t number = 0;
  Group group;
  /// Kept from group to group, with their memory. The first `count` are in use.
  std::vector<Wave> waves;
  unsigned count = 0;
  std::vector<const Instruction *> lastRun;
};

void runOnThisThread(Run &run) {
  // The host may flush denormals, or round another way.
  std::fenv_t hosts;
  std::fegetenv(&hosts);
  std::fesetenv(FE_DFL_ENV);
  GroupRunner(run).runGroups();
  std::fesetenv(&hosts);
}

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

} // namespace

Outcome run(const Dispatch &dispatch) {
  std::variant<Kernel, Fault> read = Kernel::read(dispatch);
  if (Fault *fault = std::get_if<Fault>(&read)) {
    fault->kernel = dispatch.kernel;
    return {0, *fault};
  }
  Run shared(std::get<Kernel>(read));
  const Packet &packet = *dispatch.packet;
  uint64_t total = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    shared.groups[axis] = (uint64_t{packet.gridSize[axis]} - 1) / packet.groupSize[axis] + 1;
    if (__builtin_mul_overflow(total, shared.groups[axis], &total))
      return {0, Fault{FaultKind::InvalidDispatch, "the grid has 2^64 groups or more",
                       dispatch.kernel}};
  }
  shared.endGroup = total;
  if (dispatch.timeLimit.count() > 0)
    shared.deadline = Clock::now() + dispatch.timeLimit;

  std::vector<std::thread> helpers;
  const uint64_t threads =
      std::min<uint64_t>(total, dispatch.threads ? dispatch.threads : usableCores());
  try {
    while (helpers.size() + 1 < threads)
      helpers.emplace_back(runOnThisThread, std::ref(shared));
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  runOnThisThread(shared);
  for (std::thread &helper : helpers)
    helper.join();
  if (shared.fault && !dispatch.file.empty())
    findSource(dispatch.file, *shared.fault->site);
  return {shared.instructions, shared.fault};
}

} // namespace bcresolve::emulator
