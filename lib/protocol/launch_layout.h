/* A launch as the worker and the launcher get it. In C, because the launcher is.
 *
 * A dispatch is a launch_header, its launch_slots, and the kernel's block of arguments. The memory
 * is all the buffers, end to end, and its layout is one launch_buffer for each. */
#ifndef BCRESOLVE_PROTOCOL_LAUNCH_LAYOUT_H
#define BCRESOLVE_PROTOCOL_LAUNCH_LAYOUT_H

#include <stdint.h>

/* With the most that a launch's buffers may hold, it fits in one reply. */
enum { LAUNCH_MAX_OUTPUT_BYTES = 64 << 20 };

enum launcher_request { LAUNCHER_DEVICES, LAUNCHER_LAUNCH };

struct launch_header {
  uint32_t groups[3], group_size[3];
  /* LDS for each group: the kernel's own, and what the launch adds. */
  uint32_t fixed_lds_bytes, dynamic_lds_bytes;
  uint32_t scratch_bytes, has_dynamic_stack;
  /* The first slots are the arguments that are not hidden, in order. */
  uint32_t slot_count, argument_count;
};

enum launch_slot_kind {
  /* The block has the value already. */
  LAUNCH_VALUE,
  /* The block has an offset, to which the buffer's address is added. */
  LAUNCH_BUFFER,
  /* What a runtime provides. */
  LAUNCH_HOSTCALL,
  LAUNCH_PRINTF,
  LAUNCH_HEAP
};

struct launch_slot {
  uint32_t kind, offset, buffer;
};

struct launch_buffer {
  uint32_t start, size, is_writable;
};

#endif
