#include "emulator/chip.h"

#include "emulator/emulator.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/TargetParser.h>

namespace bcresolve::emulator {

std::optional<Chip> findChip(std::string_view name) {
  const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(name);
  if (version.Major < 8 || version.Major > 12 || (version.Major == 12 && version.Minor != 0))
    return std::nullopt;
  Chip chip{std::string(name), version.Major};
  chip.hasSeparateAccumulators = name == "gfx908";
  chip.isCdna3 = version.Major == 9 && version.Minor >= 4;
  chip.isCdna4 = name == "gfx950";
  chip.hasUnifiedAccumulators = chip.isCdna3 || name == "gfx90a";
  return chip;
}

bool hasProcessor(std::string_view processor) {
  return findChip(processor).has_value();
}

} // namespace bcresolve::emulator
