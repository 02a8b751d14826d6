#include "emulator/kernel.h"

#include "emulator/fault.h"

#include <cstring>

namespace bcresolve::emulator {
namespace {

Fault invalidDispatch(std::string what) {
  return {FaultKind::InvalidDispatch, std::move(what)};
}

void readResources(Kernel &kernel) {
  const Descriptor &descriptor = kernel.descriptor;
  const Chip &chip = kernel.chip;
  kernel.waveSize = chip.generation >= 10 && bitsOf(descriptor.properties, 10, 1) ? 32 : 64;
  const unsigned granule = chip.hasUnifiedAccumulators || kernel.waveSize == 32 ? 8 : 4;
  const unsigned total = (bitsOf(descriptor.resources1, 0, 6) + 1) * granule;
  kernel.vectors = total;
  if (chip.hasUnifiedAccumulators)
    kernel.vectors = std::min(total, (bitsOf(descriptor.resources3, 0, 6) + 1) * 4);
  kernel.accumulators = chip.hasSeparateAccumulators ? total : total - kernel.vectors;
  kernel.vectors = std::min(kernel.vectors, 256U);
  kernel.accumulators = std::min(kernel.accumulators, 256U);
  kernel.scalars = chip.generation >= 10 ? 106 : (bitsOf(descriptor.resources1, 6, 4) + 1) * 8;
  kernel.clampsNanToZero = chip.generation >= 12 || bitsOf(descriptor.resources1, 21, 1);
  kernel.isIeee = chip.generation < 12 && bitsOf(descriptor.resources1, 23, 1);
}

std::optional<Fault> checkPacket(const Packet &packet, const Kernel &kernel) {
  constexpr uint64_t mostWorkItems = 1024, mostScratch = 256 << 10;
  uint64_t workItems = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    workItems *= packet.groupSize[axis];
    if (packet.groupSize[axis] == 0 || packet.gridSize[axis] == 0)
      return invalidDispatch("a size of the grid or of a group is 0");
  }
  if (workItems > mostWorkItems)
    return invalidDispatch("a group has " + std::to_string(workItems) +
                           " work-items, of at most 1024");
  if (packet.ldsBytes > kernel.chip.ldsBytes())
    return invalidDispatch("a group needs " + std::to_string(packet.ldsBytes) +
                           " bytes of LDS, and the chip has " +
                           std::to_string(kernel.chip.ldsBytes()));
  if (packet.scratchBytes > mostScratch)
    return invalidDispatch("a work-item needs more than 256 KiB of scratch");
  return std::nullopt;
}

} // namespace

std::variant<Kernel, Fault> Kernel::read(const Dispatch &dispatch) {
  std::optional<Chip> chip = findChip(dispatch.processor);
  if (!chip)
    return Fault{FaultKind::UnsupportedProcessor, "the emulator lacks " + dispatch.processor};
  Kernel kernel{&dispatch, std::move(*chip), Memory(dispatch.memory)};
  const Packet &packet = *dispatch.packet;
  kernel.memory.add({reinterpret_cast<uintptr_t>(&packet), sizeof packet, false, "the packet"});
  kernel.queue = dispatch.queue;
  if (kernel.queue == 0) {
    constexpr size_t queueWords = 64, sharedBaseWord = 16;
    kernel.ownQueue.resize(queueWords);
    kernel.ownQueue[sharedBaseWord] = dispatch.sharedBase >> 32;
    kernel.ownQueue[sharedBaseWord + 1] = dispatch.privateBase >> 32;
    kernel.queue = reinterpret_cast<uintptr_t>(kernel.ownQueue.data());
    kernel.memory.add({kernel.queue, 4 * queueWords, false, "the queue"});
  }

  if (!kernel.memory.find(packet.descriptor, sizeof(Descriptor)))
    return invalidDispatch("there is no kernel descriptor at " + hex(packet.descriptor));
  std::memcpy(&kernel.descriptor, pointerTo(packet.descriptor), sizeof(Descriptor));
  kernel.entry = packet.descriptor + kernel.descriptor.entryOffset;
  readResources(kernel);
  if (std::optional<Fault> fault = checkPacket(packet, kernel))
    return *fault;
  return kernel;
}

} // namespace bcresolve::emulator
