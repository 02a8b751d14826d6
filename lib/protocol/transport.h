/* How the library talks to its child programs. In C, because the launcher is.
 *
 * Requests and replies take turns on a socket, since HIP and LLVM print to the standard
 * descriptors. Each is a 64-bit size and that many bytes, in the form of wire.h. A reply starts
 * with a byte that is a child_fate. */
#ifndef BCRESOLVE_PROTOCOL_TRANSPORT_H
#define BCRESOLVE_PROTOCOL_TRANSPORT_H

#include "support/write_all.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>

/* Nothing is written to the lifeline, a pipe. When its other end closes, the kernel kills the
 * child. The parent-death signal will not do: it comes when the thread that started a child ends.
 */
enum { CHILD_SOCKET = 3, CHILD_LIFELINE = 4 };

enum child_fate { CHILD_STAYS, CHILD_ENDS, CHILD_CRASHED };

/* Only the host limits a child's time, so the child must not outlive it. False if no host has
 * started this process. */
static inline bool child_end_with_host(void) {
  enum { SET_SIGNAL = 10 }; /* F_SETSIG, which only _GNU_SOURCE declares. */
  /* A program that the child starts must not hold these open. */
  if (fcntl(CHILD_SOCKET, F_SETFD, FD_CLOEXEC) != 0 ||
      fcntl(CHILD_LIFELINE, F_SETFD, FD_CLOEXEC) != 0 ||
      fcntl(CHILD_LIFELINE, F_SETOWN, getpid()) != 0 ||
      fcntl(CHILD_LIFELINE, SET_SIGNAL, SIGKILL) != 0 ||
      fcntl(CHILD_LIFELINE, F_SETFL, O_ASYNC) != 0)
    return false;
  struct pollfd lifeline = {CHILD_LIFELINE, POLLIN, 0};
  if (poll(&lifeline, 1, 0) > 0)
    _exit(1);
  return true;
}

/* Ends the child if the host has closed the socket. */
static inline void child_receive(void *data, size_t size) {
  for (char *next = (char *)data; size > 0;) {
    /* A wait in read would also be woken when the host takes the last reply. */
    struct pollfd socket = {CHILD_SOCKET, POLLIN, 0};
    poll(&socket, 1, -1);
    const ssize_t got = read(CHILD_SOCKET, next, size);
    if (got == 0 || (got < 0 && errno != EINTR))
      _exit(0);
    next += got > 0 ? got : 0;
    size -= got > 0 ? (size_t)got : 0;
  }
}

static inline void child_send(const void *data, size_t size) {
  if (write_all(CHILD_SOCKET, data, size) != 0)
    _exit(1);
}

#endif
