// The ways in which the emulated processors differ.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bcresolve::emulator {

struct Chip {
  std::string name;
  /// 8 to 12.
  unsigned generation = 0;
  /// gfx908 has a file of accumulator registers; gfx90a to gfx950 take them from the vector file.
  bool hasSeparateAccumulators = false;
  bool hasUnifiedAccumulators = false;
  /// gfx942 and gfx950.
  bool isCdna3 = false;
  bool isCdna4 = false;

  /// Whether the hardware, and not the kernel's prologue, sets up its scratch memory.
  bool hasArchitectedScratch() const { return isCdna3 || generation >= 11; }
  /// Whether a work-item's three indices share a register.
  bool hasPackedIds() const { return hasUnifiedAccumulators || generation >= 11; }
  unsigned ldsBytes() const { return (isCdna4 ? 160 : 64) * 1024; }
};

/// Nothing if the emulator lacks it.
std::optional<Chip> findChip(std::string_view name);

} // namespace bcresolve::emulator
