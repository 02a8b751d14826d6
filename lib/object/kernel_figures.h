// The figures of a kernel that the C API and JSON give.
#pragma once

#include "object/code_object.h"

#include <array>

namespace bcresolve {

/// Each with its key in JSON, in the order of bcr_kernel_fact.
inline std::array<std::pair<const char *, uint64_t>, 10> figuresOf(const KernelFacts &kernel) {
  return {{{"vgprs", kernel.registers.vgprs},
           {"agprs", kernel.registers.agprs},
           {"sgprs", kernel.registers.sgprs},
           {"vgpr_spills", kernel.vgprSpills},
           {"sgpr_spills", kernel.sgprSpills},
           {"lds_bytes", kernel.ldsBytes},
           {"scratch_bytes", kernel.scratchBytes},
           {"wave_size", kernel.waveSize},
           {"max_workgroup_size", kernel.maxWorkgroupSize},
           {"waves_per_simd", kernel.occupancy.wavesPerSimd}}};
}

} // namespace bcresolve
