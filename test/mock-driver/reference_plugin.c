/* A plug-in that writes what the test kernel should. It runs none of the kernel's instructions, so
 * it tests the launch and the comparison, and says nothing of the generated code. */
#include "plugin.h"
#include "verify/test_item.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum fault { NO_FAULT, HANG, WRONG_SINE, WRONG_WAVE, UNKNOWN_FAULT };

static enum fault parse_fault(const char *name) {
  if (!name || !*name)
    return NO_FAULT;
  if (strcmp(name, "hang") == 0)
    return HANG;
  if (strcmp(name, "wrong-sine") == 0)
    return WRONG_SINE;
  if (strcmp(name, "wrong-wave") == 0)
    return WRONG_WAVE;
  return UNKNOWN_FAULT;
}

static void store_maths(struct test_item *item) {
  item->sin64 = (double)sinl(item->x64);
  item->pow64 = (double)powl(item->x64, item->y64);
  item->erf64 = (double)erfl(item->x64);
  item->sin32 = (float)sinl(item->x32);
  item->pow32 = (float)powl(item->x32, item->y32);
  item->erf32 = (float)erfl(item->x32);
}

static void store_ids(struct test_item *item, uint32_t global_id,
                      const hsa_kernel_dispatch_packet_t *packet) {
  item->global_id = global_id;
  item->local_size = packet->workgroup_size_x;
  item->local_id = global_id % item->local_size;
  item->group_id = global_id / item->local_size;
  item->global_size = packet->grid_size_x;
  item->group_count = item->global_size / item->local_size;
}

static void store_wave_sum(struct test_item *item, uint32_t wave_size) {
  uint32_t first = item->local_id - item->local_id % wave_size;
  item->wave_sum = 0;
  for (uint32_t lane = first; lane < first + wave_size && lane < item->local_size; ++lane)
    item->wave_sum += lane + 1;
}

/* Spoils the last finite one: adding to a NaN would change nothing. */
static void spoil_one_sine(struct test_item *items, uint32_t count) {
  while (count > 0 && !isfinite(items[count - 1].sin32))
    --count;
  if (count > 0)
    items[count - 1].sin32 += 0.001F;
}

int mock_gpu_dispatch(const struct mock_dispatch *dispatch) {
  if (strcmp(dispatch->kernel_name, "bcresolve_test") != 0)
    return 0;

  const char *fault_name = getenv("MOCK_GPU_FAULT");
  enum fault fault = parse_fault(fault_name);
  if (fault == UNKNOWN_FAULT) {
    fprintf(stderr, "MOCK_GPU_FAULT: '%s' is not one of hang, wrong-sine and wrong-wave\n",
            fault_name);
    return 1;
  }
  if (fault == HANG)
    for (;;)
      pause();

  const hsa_kernel_dispatch_packet_t *packet = dispatch->packet;
  if (packet->workgroup_size_x != TEST_GROUP_SIZE) {
    fprintf(stderr, "the test kernel needs groups of %d work-items, not %d\n", TEST_GROUP_SIZE,
            packet->workgroup_size_x);
    return 1;
  }
  bool is_wave32 = dispatch->descriptor->kernel_code_properties & MOCK_KERNEL_WAVE32;
  if (fault == WRONG_WAVE)
    is_wave32 = !is_wave32;

  struct test_item *items = *(struct test_item **)packet->kernarg_address;
  for (uint32_t id = 0; id < packet->grid_size_x; ++id) {
    store_maths(&items[id]);
    store_ids(&items[id], id, packet);
    store_wave_sum(&items[id], is_wave32 ? 32 : 64);
  }
  if (fault == WRONG_SINE)
    spoil_one_sine(items, packet->grid_size_x);
  return 0;
}
