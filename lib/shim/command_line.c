#include "shim/command_line.h"

#include "shim/paths.h"

#include <stdlib.h>
#include <string.h>

static char *const none[] = {NULL};
static char *const *arguments = none;

/* glibc gives a constructor the arguments of main. */
__attribute__((constructor)) static void remember_arguments(int count, char **all) {
  if (count > 0)
    arguments = all + 1;
}

char *const *program_arguments(void) {
  return arguments;
}

bool is_users_file(const char *path) {
  char *wanted = path[0] == '/' ? NULL : absolute_copy(path);
  bool is_named = false;
  for (char *const *argument = arguments; wanted && !is_named && *argument; ++argument) {
    /* That is how clang hands the libraries to its own child. */
    if (**argument == '/' || !may_be_rocm_path(*argument) ||
        (argument > arguments && strcmp(argument[-1], "-mlink-builtin-bitcode") == 0))
      continue;
    char *named = absolute_copy(*argument);
    is_named = named && strcmp(named, wanted) == 0;
    free(named);
  }
  free(wanted);
  return is_named;
}
