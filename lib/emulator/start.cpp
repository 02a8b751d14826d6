#include "emulator/start.h"

namespace bcresolve::emulator {
namespace {

/// A kernel that has arguments preloaded starts with code that loads them, for older firmware.
constexpr uint64_t preloadPrologueBytes = 256;

void fillUserRegisters(Wave &wave, const Kernel &kernel) {
  const Packet &packet = *kernel.dispatch->packet;
  unsigned next = 0;
  const auto fill = [&](unsigned property, uint64_t value, unsigned words = 2) {
    for (unsigned word = 0; bitsOf(kernel.descriptor.properties, property, 1) && word < words;
         ++word)
      wave.s[next++] = value >> 32 * word;
  };
  // The buffer is swizzled, and adds each lane's number to the index.
  fill(0, scratchBufferBase | uint64_t{1} << 63);
  fill(0, 0xFFFFFFFF | uint64_t{1} << 55);
  fill(1, reinterpret_cast<uintptr_t>(&packet));
  fill(2, kernel.queue);
  fill(3, packet.arguments);
  fill(4, kernel.dispatch->id);
  fill(5, 0);
  fill(6, packet.scratchBytes, 1);

  const unsigned preloaded = std::min(bitsOf(kernel.descriptor.preload, 0, 7), 32U);
  const uint64_t first = packet.arguments + uint64_t{4} * bitsOf(kernel.descriptor.preload, 7, 9);
  for (uint64_t word = 0; word < preloaded; ++word)
    if (kernel.memory.find(first + 4 * word, 4))
      std::memcpy(&wave.s[next + word], pointerTo(first + 4 * word), 4);
  wave.pc = kernel.entry + (preloaded > 0 ? preloadPrologueBytes : 0);
}

void fillSystemRegisters(Wave &wave, const Kernel &kernel, unsigned waveCount) {
  const uint32_t resources = kernel.descriptor.resources2;
  const Index id = wave.group->id;
  unsigned next = bitsOf(resources, 1, 5);
  const auto fill = [&](unsigned bit, uint32_t value) {
    if (bitsOf(resources, bit, 1))
      wave.s[next++] = value;
  };
  if (kernel.chip.generation >= 12) {
    wave.s[sgpr::trapTemporaries + 7] = id.y | id.z << 16;
    wave.s[sgpr::trapTemporaries + 8] = wave.indexInGroup << 25;
    wave.s[sgpr::trapTemporaries + 9] = id.x;
  }
  fill(7, id.x);
  fill(8, id.y);
  fill(9, id.z);
  fill(10, waveCount | wave.indexInGroup << 20 | uint32_t{wave.indexInGroup == 0} << 31);
  // Each wave has scratch of its own, so its offset in that is 0.
  if (!kernel.chip.hasArchitectedScratch())
    fill(0, 0);
}

} // namespace

Index workItemOf(const Group &group, unsigned flatIndex) {
  return {flatIndex % group.size[0], flatIndex / group.size[0] % group.size[1],
          flatIndex / group.size[0] / group.size[1]};
}

void startWave(Wave &wave, const Kernel &kernel, Group &group, unsigned indexInGroup) {
  wave.kernel = &kernel;
  wave.group = &group;
  wave.indexInGroup = indexInGroup;
  wave.lanes = kernel.waveSize;
  wave.state = Wave::State::Running;
  wave.scc = wave.indexesVectors = false;
  wave.barrierSignals = wave.barrierWaits = 0;
  wave.mode = bitsOf(kernel.descriptor.resources1, 12, 8);
  wave.forgetLoads();
  wave.s.fill(poison);
  wave.v.resize(kernel.accumulators > 0 ? firstAccumulator + kernel.accumulators : kernel.vectors);
  for (unsigned index = 0; index < wave.v.size(); ++index)
    if (index < kernel.vectors || index >= firstAccumulator)
      wave.v[index].fill(poison);
  const size_t scratchWords = (size_t{kernel.dispatch->packet->scratchBytes} + 3) / 4;
  wave.scratch.assign(4 * scratchWords * wave.lanes, static_cast<char>(0xFF));

  const unsigned total = group.size[0] * group.size[1] * group.size[2];
  const unsigned first = indexInGroup * wave.lanes, active = std::min(wave.lanes, total - first);
  const uint64_t exec = ~uint64_t{0} >> (mostLanes - active);
  wave.s[sgpr::exec] = static_cast<uint32_t>(exec);
  wave.s[sgpr::exec + 1] = exec >> 32;
  fillUserRegisters(wave, kernel);
  fillSystemRegisters(wave, kernel, (total + wave.lanes - 1) / wave.lanes);

  const unsigned lastAxis = bitsOf(kernel.descriptor.resources2, 11, 2);
  for (unsigned lane = 0; lane < active; ++lane) {
    const Index item = workItemOf(group, first + lane);
    const uint32_t ids[] = {item.x, item.y, item.z};
    wave.v[0][lane] = 0;
    for (unsigned axis = 0; axis <= std::min(lastAxis, 2U); ++axis)
      if (kernel.chip.hasPackedIds())
        wave.v[0][lane] |= ids[axis] << 10 * axis;
      else
        wave.v[axis][lane] = ids[axis];
  }
}

} // namespace bcresolve::emulator
