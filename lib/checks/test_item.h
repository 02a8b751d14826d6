/* The buffer of the test kernel: one item for each work-item. test_kernel.ll has the same layout.
 */
#ifndef BCRESOLVE_VERIFY_TEST_ITEM_H
#define BCRESOLVE_VERIFY_TEST_ITEM_H

#include <stdint.h>

/* Items go group by group, and within a group work-item by work-item; in both, x changes first. */
enum { TEST_GROUPS_X = 3, TEST_GROUPS_Y = 2, TEST_GROUPS_Z = 2 };
enum { TEST_SIZE_X = 16, TEST_SIZE_Y = 4, TEST_SIZE_Z = 2 };
enum {
  TEST_GROUP_COUNT = TEST_GROUPS_X * TEST_GROUPS_Y * TEST_GROUPS_Z,
  TEST_GROUP_SIZE = TEST_SIZE_X * TEST_SIZE_Y * TEST_SIZE_Z,
  /* Only so many do the maths, which is slow on an emulator. */
  TEST_MATHS_ITEMS = 3 * TEST_GROUP_SIZE,
  TEST_SCRATCH_WORDS = 16
};

struct test_item {
  /* Inputs. The exponents are those whose exp is subnormal. */
  double x64, y64, exponent64, small64;
  float x32, y32, exponent32, small32, subnormal32;
  uint32_t seed;

  /* Outputs, which hold a sentinel before the launch: sin(x), pow(x, y), erf(x), exp(exponent),
   * small / 16, which is subnormal, and subnormal * 2^30, which is not. */
  double sin64, pow64, erf64, exp64, shrunk64;
  float sin32, pow32, erf32, exp32, shrunk32, grown32;
  /* What ockl says of each dimension. */
  struct test_ids {
    uint32_t global_id, local_id, group_id, local_size, group_count, global_size;
  } ids[3];
  /* Word seed % 16 of an array in scratch memory, whose word N was set to seed + N. */
  uint32_t from_scratch;
  /* The seed that the item at the other end of the group put in LDS before a barrier. */
  uint32_t from_lds;
  /* The sum, over the item's wave, of one more than each item's place in the group. */
  uint32_t wave_sum;
  uint32_t padding;
};

#endif
