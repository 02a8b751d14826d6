/* What the mock driver asks of libmock-emulator.so, which it loads for the first kernel. */
#ifndef BCRESOLVE_MOCK_EXECUTE_H
#define BCRESOLVE_MOCK_EXECUTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Memory that the runtime has given to the GPU. */
struct mock_range {
  uint64_t address, size;
  /* Where this process has it. */
  uint64_t host_address;
};

struct mock_dispatch {
  /* Without features: "gfx90a". */
  const char *processor;
  /* An hsa_kernel_dispatch_packet_t in the queue, and that queue's amd_queue_t. */
  const void *packet, *queue;
  uint64_t dispatch_id;
  const struct mock_range *ranges;
  size_t range_count;
};

/* Runs one kernel to its end. On a fault it prints that, and returns false. */
__attribute__((visibility("default"))) bool mock_execute(const struct mock_dispatch *given);

#ifdef __cplusplus
}
#endif

#endif
