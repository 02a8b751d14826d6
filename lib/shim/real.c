#include "shim/real.h"

#include "shim/old_glibc.h"

#include <errno.h>
#include <stddef.h>

_Atomic(void *) real_functions[REAL_FUNCTION_COUNT];

#define REAL_NAME(name) #name,
static const char *const names[] = {HOOKED_FUNCTIONS(REAL_NAME)};

static void *find_next(enum real_function which) {
  void *address = dlsym(RTLD_NEXT, names[which]);
#ifdef OLDEST_GLIBC
  /* dlsym does not see a function that is kept only for old programs, as __xstat may be. */
  if (!address)
    return dlvsym(RTLD_NEXT, names[which], OLDEST_GLIBC);
  /* Of a function with two versions it may give the older, which behaves differently. */
  const char *newer = which == REAL_realpath                                    ? "GLIBC_2.3"
                      : which == REAL_posix_spawn || which == REAL_posix_spawnp ? "GLIBC_2.15"
                                                                                : NULL;
  if (newer && address == dlvsym(RTLD_NEXT, names[which], OLDEST_GLIBC)) {
    void *current = dlvsym(RTLD_NEXT, names[which], newer);
    return current ? current : address;
  }
#endif
  return address;
}

void *look_up_real(enum real_function which) {
  const int entry_errno = errno;
  void *address = find_next(which);
  atomic_store_explicit(&real_functions[which], address, memory_order_relaxed);
  errno = entry_errno;
  return address;
}

/* Ahead of need, because dlsym takes the loader's lock, and a hook may be called where that is not
 * safe: in a signal handler, after fork, or under a lock of the program's. */
__attribute__((constructor)) static void look_up_all(void) {
  const int entry_errno = errno;
  for (int which = 0; which < REAL_FUNCTION_COUNT; ++which)
    real_address(which);
  /* A failed look-up is not the program's to find. */
  dlerror();
  errno = entry_errno;
}
