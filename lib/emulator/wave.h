// The state of one wave: up to 64 work-items that run each instruction together, one in each lane.
#pragma once

#include "emulator/statement.h"

#include <array>
#include <cstring>

namespace bcresolve::emulator {

inline constexpr unsigned mostLanes = 64;
struct alignas(64) Row : std::array<uint32_t, mostLanes> {};

/// What no instruction has written yet. As a float it is a NaN, and as an address it is in no
/// range.
inline constexpr uint32_t poison = 0xFFDEADBE;

/// Loads are counted by kind. Those of the first two kinds arrive in order.
enum Counter : unsigned { VectorLoads, LdsLoads, ScalarLoads, CounterCount };

/// What the waves of a work-group share.
struct Group {
  Index id;
  std::array<uint32_t, 3> size = {};
  std::vector<char> lds;
  /// Null unless the dispatch serves the host. False stops the kernel.
  std::function<bool()> serveHost;
};

struct Wave {
  enum class State { Running, Sleeping, AtBarrier, Ended, Faulted };

  const Kernel *kernel = nullptr;
  Group *group = nullptr;
  unsigned indexInGroup = 0;
  unsigned lanes = mostLanes;
  State state = State::Running;
  /// While an instruction runs, that of the next.
  uint64_t pc = 0;
  uint64_t executed = 0;

  std::array<uint32_t, sgpr::count> s = {};
  bool scc = false;
  /// Rounding in bits 0 to 3, and denormals in 4 to 7: first for f32, then for f16 and f64.
  uint32_t mode = 0;
  /// Whether m0 is added to the numbers of vector registers.
  bool indexesVectors = false;
  std::vector<Row> v;
  /// Each lane's part follows the last's.
  std::vector<char> scratch;

  /// How often it has signalled the barrier, and how often waited for it.
  unsigned barrierSignals = 0, barrierWaits = 0;

  FaultKind faultKind = FaultKind::Trap;
  std::string faultText;
  unsigned faultLane = 0;

  /// Without a lane, the first active one is named.
  void fail(FaultKind kind, std::string what, std::optional<unsigned> lane = std::nullopt);

  uint64_t pair(unsigned index) const { return s[index] | uint64_t{s[index + 1]} << 32; }
  /// One bit for each lane.
  uint64_t mask(unsigned index) const { return lanes == 32 ? s[index] : pair(index); }
  uint64_t exec() const { return mask(sgpr::exec); }
  void setMask(unsigned index, uint64_t bits) {
    s[index] = static_cast<uint32_t>(bits);
    if (lanes == 64)
      s[index + 1] = bits >> 32;
  }

  /// Any operand but a vector or an inline float.
  uint64_t read(const Operand &operand) const {
    if (operand.kind == Operand::Kind::Scalar)
      return operand.count > 1 ? pair(operand.index) : s[operand.index];
    return operand.kind == Operand::Kind::Scc ? scc : operand.integer;
  }
  /// Any operand but an inline float.
  uint64_t read(const Operand &operand, unsigned lane) const {
    if (!operand.isVector())
      return read(operand);
    const uint64_t high = operand.count > 1 ? v[operand.index + 1][lane] : 0;
    return v[operand.index][lane] | high << 32;
  }
  void write(const Operand &operand, uint64_t value) {
    for (unsigned word = 0;
         operand.kind == Operand::Kind::Scalar && word < std::min(operand.count, 2U); ++word)
      s[operand.index + word] = value >> 32 * word;
  }

  /// Writes the lanes that `enabled` has.
  void write(unsigned index, const Row &values, uint64_t enabled);

  /// Counts a memory operation, whether or not it loads.
  void issue(Counter counter) { ++issued[counter]; }
  /// After `issue`: the registers must not be used until a wait has covered it.
  void startLoad(Counter counter, const Operand &result);
  /// Until at most that many operations are under way.
  void wait(Counter counter, unsigned left);
  bool isLoading() const {
    return lastLoad[0] > arrived[0] || lastLoad[1] > arrived[1] || lastLoad[2] > arrived[2];
  }
  /// Fails if a load into `operand` may be under way, other than one of the kind `inOrder`.
  void checkArrived(const Operand &operand, Counter inOrder = CounterCount);
  void forgetLoads();

  /// Where the last access to memory was, which is where the next will be.
  const Range *lastRange = nullptr;

private:
  struct Pending {
    std::array<uint32_t, CounterCount> ticket = {};
    Half half = Half::Both;
  };
  Pending *pendingOf(const Operand &operand) {
    return &pending[operand.index + (operand.isVector() ? sgpr::count : 0)];
  }

  std::array<uint32_t, CounterCount> issued = {}, arrived = {}, lastLoad = {};
  std::vector<Pending> pending = std::vector<Pending>(sgpr::count + vectorCount);
};

/// Calls `visit` with the number of each lane in `mask`, until one returns false.
template <typename Visit> bool forEachLane(uint64_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1)
    if (!visit(static_cast<unsigned>(__builtin_ctzll(mask))))
      return false;
  return true;
}

/// What an instruction does.
using Action = std::function<void(Wave &)>;

} // namespace bcresolve::emulator
