/* clang opens only the files that a folder lists, so a listing that lacks retired files goes on,
 * after its real entries, with the names that the shim would answer. */
#pragma once

#include <dirent.h>

/* Does that for `stream`, just opened for `path`, if it is such a folder. Keeps errno. */
void complete_listing(DIR *stream, const char *path);
