#include "object/occupancy.h"

#include <llvm/Support/MathExtras.h>

namespace bcresolve {
namespace {

bool isGfx125(const Processor &processor) {
  return processor.isaNumber / 100 == 125;
}

uint64_t mostWaves(const Processor &processor) {
  if (!processor.hasWave32)
    return registerFileOf(processor, 64).isUnified ? 8 : 10;
  return processor.isaNumber < 10300 ? 20 : 16;
}

uint64_t ldsOf(const KernelFacts &kernel, const Processor &processor) {
  const uint64_t kiB = isGfx125(processor)               ? 320
                       : processor.isaNumber == 9500     ? 160
                       : processor.isaNumber < 7000      ? 32
                       : kernel.descriptor.spansTwoUnits ? 128
                                                         : 64;
  return kiB << 10;
}

/// From gfx10 on, every wave has all of them.
uint64_t wavesBySgprs(uint64_t count, const Processor &processor) {
  if (processor.hasWave32)
    return mostWaves(processor);
  const bool isEarly = processor.isaNumber < 8000;
  const std::vector<uint64_t> steps =
      isEarly ? std::vector<uint64_t>{48, 56, 64, 72, 80} : std::vector<uint64_t>{80, 88, 100};
  return 10 - llvm::count_if(steps, [&](uint64_t step) { return count > step; });
}

uint64_t wavesByGroups(const KernelFacts &kernel, const Processor &processor, uint64_t ldsBytes) {
  const uint64_t simds = simdsFor(kernel, processor), slots = simds * mostWaves(processor);
  const uint64_t barriers = processor.hasWave32 && kernel.descriptor.spansTwoUnits ? 32 : 16;
  const uint64_t byLds = ldsOf(kernel, processor) / std::max<uint64_t>(ldsBytes, 1);
  const uint64_t largest =
      std::clamp<uint64_t>(llvm::divideCeil(kernel.maxWorkgroupSize, kernel.waveSize), 1, slots);
  const uint64_t smallest = kernel.requiredWorkgroupSize.empty() ? 1 : largest;
  // A group of one wave needs no barrier.
  const auto groupsOf = [&](uint64_t size) {
    return std::min({slots / size, size == 1 ? slots : barriers, byLds});
  };
  // As LLVM reckons it: the largest groups, or else as many as can be, made as large as will fit.
  const uint64_t most = groupsOf(smallest), ofLargest = largest * groupsOf(largest);
  const uint64_t waves =
      ofLargest >= smallest * most ? ofLargest : most * std::min(largest, slots / most);
  return std::max<uint64_t>(llvm::divideCeil(waves, simds), 1);
}

} // namespace

RegisterFile registerFileOf(const Processor &processor, unsigned waveSize) {
  if (processor.isaNumber == 9010 || (processor.isaNumber >= 9400 && !processor.hasWave32))
    return {512, 8, 8, true};
  if (!processor.hasWave32)
    return {256, 4, 4, false};
  if (isGfx125(processor))
    return {1024, 16, 16, false};
  const bool isLarge = isOneOf(
      processor.name, {"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201", "gfx12-generic"});
  const uint64_t allocation = isLarge ? 24 : processor.isaNumber < 10300 ? 8 : 16;
  const uint64_t halves = waveSize / 32;
  return {(isLarge ? 1536 : 1024) / halves, 8 / halves, allocation / halves, false};
}

uint64_t simdsFor(const KernelFacts &kernel, const Processor &processor) {
  return processor.hasWave32 && !kernel.descriptor.spansTwoUnits && !isGfx125(processor) ? 2 : 4;
}

Occupancy occupancyOf(const KernelFacts &kernel, const Processor &processor) {
  if (!processor.known || kernel.descriptor.vgprBlocks == 0)
    return {};
  const RegisterFile file = registerFileOf(processor, kernel.waveSize);
  const uint64_t vgprs =
      llvm::alignTo(kernel.descriptor.vgprBlocks * file.granule, file.allocation);
  const Occupancy limits[] = {{mostWaves(processor), "chip"},
                              {std::max<uint64_t>(file.size / vgprs, 1), "vgprs"},
                              {wavesByGroups(kernel, processor, 0), "group"},
                              {wavesByGroups(kernel, processor, kernel.ldsBytes), "lds"},
                              {wavesBySgprs(kernel.registers.sgprs, processor), "sgprs"}};
  return *llvm::min_element(limits, [](const Occupancy &first, const Occupancy &second) {
    return first.wavesPerSimd < second.wavesPerSimd;
  });
}

} // namespace bcresolve
