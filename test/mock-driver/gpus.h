/* The GPUs that MOCK_GPU asks for. */
#ifndef BCRESOLVE_MOCK_GPUS_H
#define BCRESOLVE_MOCK_GPUS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_GPUS = 8 };
#define MOCK_MEMORY_BYTES (4ULL << 30)

struct gpu {
  char processor[8];
  unsigned major, minor, stepping;
  bool sramecc;
  /* KFD's name for it in ioctls. */
  uint32_t id;
  /* The N of /dev/dri/renderDN. */
  unsigned render_minor;
};

struct machine {
  struct gpu gpus[MAX_GPUS];
  unsigned gpu_count;
  /* KFD has one mode for all the GPUs of a process. */
  bool xnack;
};

/* Reads MOCK_GPU on first use, so that a process that never looks for a GPU pays nothing. */
const struct machine *mock_machine(void);

/* NULL if there is none. */
const struct gpu *gpu_with_id(uint32_t id);

#endif
