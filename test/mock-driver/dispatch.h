/* Kernel dispatches: the mock does the HSA runtime's own copies, and the plug-in all others. */
#ifndef BCRESOLVE_MOCK_DISPATCH_H
#define BCRESOLVE_MOCK_DISPATCH_H

#include "gpus.h"

#include <hsa/hsa.h>

/* Loads MOCK_GPU_PLUGIN, if it is set and not loaded yet. */
void load_plugin(void);

void run_dispatch(const struct gpu *gpu, const void *queue,
                  const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id);

#endif
