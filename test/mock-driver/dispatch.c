#include "dispatch.h"

#include "execute.h"
#include "ioctls.h"
#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static __typeof__(&mock_execute) execute;

/* Only now, because HIP brings a newer C++ library than the emulator would have loaded. */
static void load_emulator(void) {
  Dl_info self;
  char *path = NULL;
  if (!dladdr((const void *)&execute, &self))
    mock_fail("cannot find its own file");
  const char *slash = strrchr(self.dli_fname, '/');
  if (asprintf(&path, "%.*slibmock-emulator.so", slash ? (int)(slash + 1 - self.dli_fname) : 0,
               self.dli_fname) < 0)
    mock_fail("out of memory");
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  execute = handle ? (__typeof__(execute))dlsym(handle, "mock_execute") : NULL;
  if (!execute)
    mock_fail("cannot load the emulator: %s", dlerror());
  free(path);
}

/* False if the kernel is not to run. The runtimes' own kernels have one dimension, and are spared.
 */
static bool apply_fault(const hsa_kernel_dispatch_packet_t *packet) {
  const char *fault = getenv("MOCK_GPU_FAULT");
  if (!fault || !*fault || packet->workgroup_size_y == 1)
    return true;
  enum { RESOURCES_1 = 12, F32_DENORMALS = 3 << 16 };
  uint32_t *descriptor = pointer_to(packet->kernel_object);
  while (strcmp(fault, "hang") == 0)
    pause();
  if (strcmp(fault, "wrong-denormals") == 0)
    descriptor[RESOURCES_1] ^= F32_DENORMALS;
  else if (strcmp(fault, "no-lds") == 0)
    ((hsa_kernel_dispatch_packet_t *)packet)->group_segment_size = 0;
  else if (strcmp(fault, "nothing-runs") == 0)
    return false;
  else
    mock_fail("MOCK_GPU_FAULT: '%s' is not one of the faults that the README lists", fault);
  return true;
}

void run_dispatch(const struct gpu *gpu, const void *queue,
                  const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_emulator);
  if (!apply_fault(packet))
    return;
  struct mock_dispatch dispatch = {gpu->processor, packet, queue, dispatch_id, NULL, 0};
  struct mock_range *ranges = list_allocations(&dispatch.range_count);
  dispatch.ranges = ranges;
  /* As the runtime does when a GPU reports a fault. */
  if (!execute(&dispatch))
    abort();
  free(ranges);
}
