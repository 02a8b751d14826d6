// The instructions that move values between the lanes of a wave. A row is 16 lanes.
#include "emulator/instructions/families.h"
#include "emulator/instructions/vector_step.h"

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;

struct ShiftPattern {
  const char *name;
  /// The lane that `lane` reads; negative for none.
  int (*from)(int lane, int amount);
};

constexpr ShiftPattern shiftPatterns[] = {
    {"row_shl", [](int lane, int by) { return lane % 16 + by < 16 ? lane + by : -1; }},
    {"row_shr", [](int lane, int by) { return lane % 16 >= by ? lane - by : -1; }},
    {"row_ror", [](int lane, int by) { return (lane & ~15) | ((lane - by) & 15); }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : -1; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) & 63; }},
    {"wave_shr", [](int lane, int) { return lane - 1; }},
    {"wave_ror", [](int lane, int) { return (lane - 1) & 63; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_bcast",
     [](int lane, int last) { return last == 15  ? (lane & ~15) - 1
                                     : lane < 32 ? -1
                                                 : 31; }},
    {"row_share", [](int lane, int source) { return (lane & ~15) | source; }},
    {"row_newbcast", [](int lane, int source) { return (lane & ~15) | source; }},
    {"row_xmask", [](int lane, int mask) { return lane ^ mask; }},
};

/// Writes to each active lane what `from` picks for it. Reading an inactive lane gives 0, or with
/// `keepsOld` leaves the destination, unless `readsInactive`.
struct Gather {
  Operand result, source;
  bool readsInactive = false, keepsOld = false;

  template <typename From> void run(Wave &wave, From from) const {
    const uint64_t exec = wave.exec();
    Row values = wave.v[result.index];
    for (unsigned lane = 0; lane < wave.lanes; ++lane) {
      const unsigned other = from(lane);
      if (readsInactive || (exec >> other & 1))
        values[lane] = wave.v[source.index][other];
      else if (!keepsOld)
        values[lane] = 0;
    }
    wave.write(result.index, values, exec);
  }
};

Operand asInteger(const Operand &operand) {
  return operand.isConstant() ? Operand::constant(constantAs(operand, Type::Int32)) : operand;
}

Action bindLaneAccess(const Statement &statement) {
  const StringRef name = statement.name;
  const Operand result = statement.operands[0], source = asInteger(statement.operands[1]),
                lane = asInteger(statement.operands.back());
  if (name == "v_readfirstlane_b32")
    return [=](Wave &wave) {
      wave.write(result, wave.read(source, wave.exec() == 0 ? 0 : llvm::countr_zero(wave.exec())));
    };
  if (name == "v_readlane_b32")
    return [=](Wave &wave) { wave.write(result, wave.read(source, wave.read(lane) % wave.lanes)); };
  if (name == "v_writelane_b32")
    return
        [=](Wave &wave) { wave.v[result.index][wave.read(lane) % wave.lanes] = wave.read(source); };
  return nullptr;
}

/// gfx950's: the first operand's odd groups of `size` lanes change places with the second's even.
Action bindRowSwap(const Statement &statement, unsigned size) {
  return [first = statement.operands[0].index, second = statement.operands[1].index,
          size](Wave &wave) {
    Row a = wave.v[first], b = wave.v[second];
    for (unsigned lane = 0; lane < mostLanes; ++lane)
      if (lane & size)
        std::swap(a[lane], b[lane - size]);
    wave.write(first, a, wave.exec());
    wave.write(second, b, wave.exec());
  };
}

Action bindPermutation(Statement &statement) {
  const StringRef name = statement.name;
  const auto &operands = statement.operands;
  if (name == "v_permlane16_swap_b32" || name == "v_permlane32_swap_b32")
    return bindRowSwap(statement, name.contains("16") ? 16 : 32);
  Gather gather{operands[0], operands[1], /*readsInactive=*/true};
  if (name == "v_permlane64_b32")
    return [gather](Wave &wave) {
      if (wave.lanes == 64)
        gather.run(wave, [](unsigned lane) { return lane ^ 32; });
    };
  if (!name.starts_with("v_permlane16_") && !name.starts_with("v_permlanex16_"))
    return nullptr;
  const auto flags = statement.takeList("op_sel");
  gather.readsInactive = !flags.empty() && flags[0];
  gather.keepsOld = flags.size() < 2 || !flags[1];
  return [gather, otherRow = name.contains('x') ? 16U : 0U, isVariable = name.contains("_var_"),
          low = asInteger(operands[2]), high = asInteger(operands.back())](Wave &wave) {
    gather.run(wave, [&](unsigned lane) {
      const uint64_t selectors = wave.read(lane % 16 < 8 ? low : high, lane);
      return ((lane & ~15U) ^ otherRow) | (selectors >> (isVariable ? 0 : lane % 8 * 4) & 15);
    });
  };
}

/// Within 32 lanes. Nothing for the pattern that is meant for FFTs.
std::optional<unsigned> swizzledLane(unsigned lane, uint32_t pattern, const Chip &chip) {
  if (pattern >= 0xC000 && chip.generation >= 9) {
    const unsigned by = bitsOf(pattern, 5, 5), kept = bitsOf(pattern, 0, 5) | 32;
    const unsigned rotated = (bitsOf(pattern, 10, 1) ? lane - by : lane + by) & 31;
    return pattern >= 0xE000 ? std::nullopt : std::optional((lane & kept) | (rotated & ~kept));
  }
  if (pattern >= 0x8000)
    return (lane & ~3U) | bitsOf(pattern, lane % 4 * 2, 2);
  return (lane & 32) |
         (((lane & bitsOf(pattern, 0, 5)) | bitsOf(pattern, 5, 5)) ^ bitsOf(pattern, 10, 5));
}

/// These go through the LDS's wiring, and touch none of its memory.
Action bindLdsPermutation(Statement &statement, const Kernel &kernel) {
  const StringRef name = statement.name;
  const uint32_t offset = statement.word & 0xFFFF;
  const Operand address = statement.operands[1];
  const Gather gather{statement.operands[0], statement.operands.back()};
  // gfx10 and gfx11 run a wave of 64 as two halves, and neither reaches the other.
  const unsigned reach =
      kernel.chip.generation == 10 || kernel.chip.generation == 11 ? 32 : kernel.waveSize;
  const auto laneAt = [=](const Wave &wave, unsigned lane) {
    return lane / reach * reach + (wave.v[address.index][lane] + offset) / 4 % reach;
  };
  Action move;
  if (name == "ds_bpermute_b32") {
    move = [=](Wave &wave) { gather.run(wave, [&](unsigned lane) { return laneAt(wave, lane); }); };
  } else if (name == "ds_permute_b32") {
    move = [=](Wave &wave) {
      Row values = {};
      forEachLane(wave.exec(), [&](unsigned lane) {
        values[laneAt(wave, lane)] = wave.v[gather.source.index][lane];
        return true;
      });
      wave.write(gather.result.index, values, wave.exec());
    };
  } else if (name == "ds_swizzle_b32" && swizzledLane(0, offset, kernel.chip)) {
    move = [=](Wave &wave) {
      gather.run(wave,
                 [&](unsigned lane) { return *swizzledLane(lane, offset, wave.kernel->chip); });
    };
  } else {
    return nullptr;
  }
  statement.take("offset");
  statement.operands[0].isLoaded = true;
  return [move, result = gather.result](Wave &wave) {
    move(wave);
    wave.issue(LdsLoads);
    wave.startLoad(LdsLoads, result);
  };
}

} // namespace

std::shared_ptr<const LaneShift> takeLaneShift(Statement &statement, const Kernel &kernel) {
  auto shift = std::make_shared<LaneShift>();
  auto order = statement.takeList("dpp8");
  shift->readsZero = !order.empty();
  if (order.empty())
    order = statement.takeList("quad_perm");
  bool isFound = !order.empty();
  for (unsigned lane = 0; isFound && lane < mostLanes; ++lane)
    shift->from[lane] = static_cast<int>(lane - lane % order.size() + order[lane % order.size()]);
  for (const ShiftPattern &pattern : shiftPatterns)
    if (const std::optional<StringRef> text = statement.take(pattern.name)) {
      int amount = 0;
      text->getAsInteger(10, amount);
      isFound = true;
      for (unsigned lane = 0; lane < kernel.waveSize; ++lane)
        shift->from[lane] = pattern.from(static_cast<int>(lane), amount);
    }
  if (!isFound)
    return nullptr;
  shift->readsZero |= statement.take("bound_ctrl").has_value();
  shift->readsInactive = statement.take("fi").has_value();
  const int64_t rows = statement.takeNumber("row_mask").value_or(15),
                banks = statement.takeNumber("bank_mask").value_or(15);
  for (unsigned lane = 0; lane < mostLanes; ++lane)
    if (!(rows >> lane / 16 & banks >> lane / 4 % 4 & 1))
      shift->writable &= ~(uint64_t{1} << lane);
  return shift;
}

Action bindCrossLane(Statement &statement, const Kernel &kernel) {
  if (statement.operands.size() < 2)
    return nullptr;
  if (statement.name.starts_with("ds_"))
    return bindLdsPermutation(statement, kernel);
  return statement.name.starts_with("v_permlane") ? bindPermutation(statement)
                                                  : bindLaneAccess(statement);
}

} // namespace bcresolve::emulator
