/* Kernel dispatches, which the emulator runs: the program's, HIP's and the HSA runtime's. */
#ifndef BCRESOLVE_MOCK_DISPATCH_H
#define BCRESOLVE_MOCK_DISPATCH_H

#include "gpus.h"

#include <hsa/hsa.h>

void run_dispatch(const struct gpu *gpu, const void *queue,
                  const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id);

#endif
