/* The buffer of the test kernel: one item for each work-item. test_kernel.ll has the same layout.
 * In C, so that a plug-in of the mock driver can include it. */
#ifndef BCRESOLVE_VERIFY_TEST_ITEM_H
#define BCRESOLVE_VERIFY_TEST_ITEM_H

#include <stdint.h>

enum { TEST_GROUP_COUNT = 3, TEST_GROUP_SIZE = 128 };

struct test_item {
  /* Inputs. */
  double x64, y64;
  float x32, y32;

  /* Outputs, which hold a sentinel before the launch: sin(x), pow(x, y) and erf(x). */
  double sin64, pow64, erf64;
  float sin32, pow32, erf32;
  /* What ockl says of dimension 0. */
  uint32_t global_id, local_id, group_id, local_size, group_count, global_size;
  /* The sum of local_id + 1 over the item's wave. */
  uint32_t wave_sum;
};

#endif
