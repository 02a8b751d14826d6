/* KFD's sysfs tree, held in memory: node 0 is the CPU, and the GPUs follow. */
#ifndef BCRESOLVE_MOCK_TOPOLOGY_H
#define BCRESOLVE_MOCK_TOPOLOGY_H

#include <stdbool.h>

struct topology_entry {
  char *path;
  /* NULL for a folder. */
  char *text;
  const struct topology_entry *parent;
  struct topology_entry *next;
};

/* Whether `path` lies in the tree, under either of its names. If so, `entry` is set to what is
 * there, or to NULL. */
bool topology_owns(const char *path, const struct topology_entry **entry);

/* The entry of `folder` that follows `previous`, or its first if that is NULL. NULL at the end. */
const struct topology_entry *topology_next_in(const struct topology_entry *folder,
                                              const struct topology_entry *previous);

#endif
