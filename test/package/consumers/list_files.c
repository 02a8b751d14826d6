/* Prints the library's version and the files for a target. Built as C99 and as C++. */
#include <bcresolve/bcresolve.h>

#include <stdio.h>

int main(int argc, char **argv) {
  bcr_resolver *resolver = NULL;
  bcr_plan *plan = NULL;
  bcr_error *error = bcr_resolver_create(NULL, &resolver);
  if (!error)
    error = bcr_resolve(resolver, argc > 1 ? argv[1] : NULL, NULL, &plan);
  const int status = error ? 1 : 0;
  if (error)
    fprintf(stderr, "%s\n", bcr_error_text(error));

  puts(bcr_version());
  for (size_t index = 0; index < bcr_plan_file_count(plan); ++index)
    puts(bcr_plan_file_path(plan, index));

  bcr_error_destroy(error);
  bcr_plan_destroy(plan);
  bcr_resolver_destroy(resolver);
  return status;
}
