#include "gpus.h"

#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_GPU_ID = 1000, FIRST_RENDER_MINOR = 128, OLDEST_MAJOR = 9 };

static struct machine machine;

/* After "gfx" comes the major version in decimal, then one hexadecimal digit each for the minor
 * version and the stepping. */
static void parse_processor(struct gpu *gpu, const char *name) {
  size_t length = strlen(name);
  if (length < strlen("gfx900") || length > strlen("gfx1100") || strncmp(name, "gfx", 3) != 0 ||
      strspn(name + 3, "0123456789") < length - 5 ||
      strspn(name + length - 2, "0123456789abcdef") != 2)
    mock_fail("MOCK_GPU: '%s' is not a processor name such as gfx90a", name);
  unsigned digits = (unsigned)strtoul(name + 3, NULL, 16);
  gpu->major = (digits >> 12) * 10 + (digits >> 8 & 0xf);
  gpu->minor = digits >> 4 & 0xf;
  gpu->stepping = digits & 0xf;
  if (gpu->major < OLDEST_MAJOR)
    mock_fail("MOCK_GPU: %s is older than gfx900, and its queues are not mocked", name);
  memcpy(gpu->processor, name, length + 1);
}

static void read_machine(void) {
  const char *variable = getenv("MOCK_GPU");
  if (!variable || !*variable)
    return;
  char *copy = strdup(variable);
  if (!copy)
    mock_fail("out of memory");

  bool xnack_refused = false;
  for (char *list = copy; list;) {
    if (machine.gpu_count == MAX_GPUS)
      mock_fail("MOCK_GPU: more than %d GPUs", MAX_GPUS);
    unsigned index = machine.gpu_count++;
    struct gpu *gpu = &machine.gpus[index];
    gpu->id = FIRST_GPU_ID + index;
    gpu->render_minor = FIRST_RENDER_MINOR + index;

    char *target_id = strsep(&list, ",");
    parse_processor(gpu, strsep(&target_id, ":"));
    while (target_id) {
      const char *feature = strsep(&target_id, ":");
      if (strcmp(feature, "sramecc+") == 0)
        gpu->sramecc = true;
      else if (strcmp(feature, "xnack+") == 0)
        machine.xnack = true;
      else if (strcmp(feature, "xnack-") == 0)
        xnack_refused = true;
      else if (strcmp(feature, "sramecc-") != 0)
        mock_fail("MOCK_GPU: '%s' is not one of sramecc+, sramecc-, xnack+ and xnack-", feature);
    }
  }
  if (machine.xnack && xnack_refused)
    mock_fail("MOCK_GPU: both xnack+ and xnack-, but a process has one XNACK mode");
  free(copy);
}

const struct machine *mock_machine(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_machine);
  return &machine;
}

const struct gpu *gpu_with_id(uint32_t id) {
  uint32_t index = id - FIRST_GPU_ID;
  return index < mock_machine()->gpu_count ? &machine.gpus[index] : NULL;
}

/* A constructor, because the runtime reads its variables before it opens the driver. */
__attribute__((constructor)) static void configure_runtime(void) {
  if (!getenv("MOCK_GPU"))
    return;
  /* The mock has neither DMA engines nor texture units. */
  setenv("HSA_ENABLE_SDMA", "0", 1);
  setenv("HSA_DISABLE_IMAGE", "1", 1);
}
