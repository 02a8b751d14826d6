#pragma once

enum { NO_SUCH_CALL = -2 };

/* Calls the libc function `name` on `path`. Gives the file's size, or 0 if the function does not
 * tell it, or a program's exit status; -1 with errno set on failure. */
long call_by_name(const char *name, const char *path);
