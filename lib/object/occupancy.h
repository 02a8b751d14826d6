// How many waves of a kernel a chip can hold at once.
#pragma once

#include "object/code_object.h"
#include "target/processor.h"

namespace bcresolve {

/// A SIMD is one of the units that share a group's waves.
struct RegisterFile {
  /// For each lane of a SIMD.
  uint64_t size;
  /// The step in which a descriptor counts them, and that in which the chip hands them out.
  uint64_t granule, allocation;
  /// Whether the accumulators come out of it, and are counted with the others.
  bool isUnified;
};

RegisterFile registerFileOf(const Processor &processor, unsigned waveSize);

/// The SIMDs over which one of its groups may spread.
uint64_t simdsFor(const KernelFacts &kernel, const Processor &processor);

/// At the best of its group sizes, and without the LDS that a launch may add.
Occupancy occupancyOf(const KernelFacts &kernel, const Processor &processor);

} // namespace bcresolve
