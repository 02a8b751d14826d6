/* What stands in for a path that was not found. Both functions keep errno. Each result is the
 * caller's to free, and NULL if the program is to get the original result. */
#pragma once

/* The real path to use for `path`, which is relative to the folder `at`, in the hook `function`. */
char *find_substitute(const char *function, int at, const char *path);

/* If `path`, open as `descriptor`, is a bitcode folder that lacks files that clang expects to see
 * listed, a folder that lists them. */
char *find_fuller_listing(int descriptor, const char *path);
