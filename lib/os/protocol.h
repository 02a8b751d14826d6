/* How the library talks to its child programs. In C, because the launcher is.
 *
 * A request is the argument list plus byte strings, each a seekable file on a descriptor of its
 * own. The reply is a series of records, "NAME SIZE\n" + SIZE bytes + "\n", closed by a record
 * named "end". It has its own descriptor because HIP and LLVM print to the standard ones, and its
 * own end mark because a host that ignores SIGCHLD never learns a child's exit status.
 *
 * A child that fails replies with an "error" record, in words for the user, and then "end".
 *
 * The requests are described in driver/worker_protocol.h, launch/launch_protocol.h and
 * tools/launcher/main.c. */
#ifndef BCRESOLVE_CHILD_PROTOCOL_H
#define BCRESOLVE_CHILD_PROTOCOL_H

#include "support/write_all.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define CHILD_PARENT_VARIABLE "BCRESOLVE_INTERNAL_PARENT"
enum { CHILD_REPLY_FD = 3, CHILD_FIRST_INPUT_FD = 4 };

/* Only the parent limits a child's time, so the child must not outlive it. */
static inline void child_end_with_parent(void) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  /* It may have ended already. A parent outside the child's PID namespace has the number 0. */
  const char *parent = getenv(CHILD_PARENT_VARIABLE);
  // NOLINTNEXTLINE(modernize-use-nullptr): this is C too.
  if (parent && getppid() != 0 && getppid() != strtol(parent, NULL, 10))
    _exit(1);
}

/* For children only. One that cannot reply exits, and the parent sees that the end is missing. */
static inline void child_reply(const char *name, const void *data, size_t size) {
  if (dprintf(CHILD_REPLY_FD, "%s %zu\n", name, size) < 0 ||
      write_all(CHILD_REPLY_FD, data, size) != 0 || write_all(CHILD_REPLY_FD, "\n", 1) != 0)
    _exit(1);
}

static inline void child_reply_text(const char *name, const char *text) {
  child_reply(name, text, strlen(text));
}

/* Skips exit handlers: LLVM's waste time, and HIP's can hang or crash after a good result. */
__attribute__((noreturn)) static inline void child_finish(void) {
  child_reply_text("end", "");
  _exit(0);
}

__attribute__((noreturn)) static inline void child_fail(const char *message) {
  child_reply_text("error", message);
  child_finish();
}

#endif
