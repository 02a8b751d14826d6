/* In C, because the launcher is. */
#ifndef BCRESOLVE_SUPPORT_WRITE_ALL_H
#define BCRESOLVE_SUPPORT_WRITE_ALL_H

#include <errno.h>
#include <unistd.h>

/* Returns 0, or -1 with errno set. */
static inline int write_all(int fd, const void *data, size_t size) {
  const char *next = (const char *)data;
  while (size > 0) {
    ssize_t written = write(fd, next, size);
    if (written < 0 && errno != EINTR)
      return -1;
    if (written > 0) {
      next += written;
      size -= (size_t)written;
    }
  }
  return 0;
}

#endif
