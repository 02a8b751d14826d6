#ifndef BCRESOLVE_MOCK_SUPPORT_H
#define BCRESOLVE_MOCK_SUPPORT_H

#include <stdint.h>

/* Marks a function that takes the place of a library's. */
#define INTERPOSED __attribute__((visibility("default")))

/* Ends the process, because a mock that carried on would pass for a machine with another fault. */
__attribute__((noreturn, format(printf, 1, 2))) void mock_fail(const char *format, ...);

enum { NANOSECONDS_PER_SECOND = 1000000000 };

/* The one clock of the mock's CPU and GPUs. */
uint64_t clock_nanoseconds(void);

/* A mock GPU shares the process's address space. */
static inline void *pointer_to(uint64_t address) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): KFD and AQL pass addresses as integers. */
  return (void *)(uintptr_t)address;
}

#endif
