// One lane operation with its operands: all that happens to values on their way in and out.
#pragma once

#include "emulator/instructions/lane_operations.h"

#include <memory>

namespace bcresolve::emulator {

/// Some bits of a register.
struct Field {
  unsigned first = 0, size = 32;
};

struct Source {
  /// A constant is in the bits of `type`.
  Operand operand;
  Type type = Type::None;
  Field field;
  bool extendsSign = false;
  /// An f16 that the operation takes as an f32.
  bool widens = false;
  /// For the word with the sign: what |x| clears, and then what -x flips.
  uint32_t cleared = 0, flipped = 0;
};

/// DPP: the first source comes from other lanes.
struct LaneShift {
  /// For each lane; negative where there is none to read.
  std::array<int, mostLanes> from;
  uint64_t writable = ~uint64_t{0};
  /// Whether a lane with no source gets 0. Otherwise it is not written.
  bool readsZero = false;
  bool readsInactive = false;
};

struct VectorStep {
  struct Result {
    LaneOutputs values;
    uint64_t enabled;
  };

  /// Apart, because an instruction of two steps reads for both before it writes.
  void compute(const Wave &wave, Result &result) const;
  void commit(Wave &wave, Result &result) const;

  LaneOperation operation;
  llvm::SmallVector<Source, mostSources> sources;
  std::shared_ptr<const LaneShift> shift;

  /// A vector or a scalar register, or null.
  Operand destination;
  Field field;
  enum class Rest { Zero, Sign, Kept } rest = Rest::Zero;
  /// A mask, scc, or null.
  Operand flag;
  bool writesExec = false;
  /// For the scalar unit, which ignores exec.
  bool isScalar = false;
  bool clamps = false;
  double factor = 1;
};

/// The bits that a constant has as an operand of `type`.
uint64_t constantAs(const Operand &constant, Type type);

/// Takes the DPP modifiers; null if there are none.
std::shared_ptr<const LaneShift> takeLaneShift(Statement &statement, const Kernel &kernel);

} // namespace bcresolve::emulator
