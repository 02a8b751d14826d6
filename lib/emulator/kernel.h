// What is the same for every wave of a dispatch: the chip, and what the kernel's descriptor says.
#pragma once

#include "emulator/chip.h"
#include "emulator/memory.h"

namespace bcresolve::emulator {

/// The 64 bytes at "NAME.kd".
struct Descriptor {
  uint32_t ldsBytes, scratchBytes, argumentBytes, reserved0;
  int64_t entryOffset;
  uint32_t reserved1[5];
  uint32_t resources3, resources1, resources2;
  uint16_t properties, preload;
  uint32_t reserved2;
};
static_assert(sizeof(Descriptor) == 64);

constexpr uint32_t bitsOf(uint32_t word, unsigned first, unsigned count) {
  return word >> first & ((1U << count) - 1);
}

/// The base of the buffer through which chips without architected scratch reach their stack.
inline constexpr uint64_t scratchBufferBase = 0x7000ULL << 32;

struct Kernel {
  static std::variant<Kernel, Fault> read(const Dispatch &dispatch);

  const Dispatch *dispatch;
  Chip chip;
  Memory memory;
  /// An amd_queue_t for a dispatch that has none.
  std::vector<uint32_t> ownQueue = {};
  uint64_t queue = 0;

  Descriptor descriptor = {};
  uint64_t entry = 0;
  unsigned waveSize = 64;
  /// How many registers of each kind it may use.
  unsigned vectors = 0, accumulators = 0, scalars = 0;
  /// Whether min and max treat a signalling NaN as IEEE 754-2008 does.
  bool isIeee = false;
  bool clampsNanToZero = false;
};

} // namespace bcresolve::emulator
