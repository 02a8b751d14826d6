/* What the program was asked to do. */
#pragma once

#include <stdbool.h>

/* Without the program's name, and ending with NULL. */
char *const *program_arguments(void);

/* Whether `path` is relative and is one of the arguments, and so a file of the user's own. */
bool is_users_file(const char *path);
