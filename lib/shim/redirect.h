/* What stands in for a path. Every function here keeps errno, and gives NULL if the program is to
 * get the original result. */
#pragma once

#include <stdbool.h>

enum purpose {
  /* Never answered. */
  TO_WRITE,
  /* To read a file or list a folder. */
  TO_OPEN,
  /* To run a program. */
  TO_START,
  /* To learn whether it is there, which may be a consumer's probe or a look before a write. */
  TO_LOOK,
  /* The same, with its size and times. */
  TO_STAT,
  /* To learn whether it may be written. */
  TO_CHECK_WRITING
};

/* The real path to use for `path`, which was not found and is relative to the folder `at`, in the
 * hook `function`. The caller uses it once and then releases it. */
char *find_substitute(const char *function, int at, const char *path, enum purpose purpose);
void release_substitute(char *substitute);

/* What realpath is to give for a missing `path` that is answered, to be freed. It is never the
 * substitute, to which the program could write. */
char *find_resolved_name(const char *path);
