/* Compiles a module to a code object through the C API:  compile MODULE TARGET OUT */
#include <bcresolve/bcresolve.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 4) {
    fputs("usage: compile MODULE TARGET OUT\n", stderr);
    return 2;
  }
  bcr_resolver *resolver = NULL;
  bcr_module *module = NULL;
  bcr_output *output = NULL;
  bcr_error *error = bcr_resolver_create(NULL, &resolver);
  if (!error)
    error = bcr_module_from_file(argv[1], &module);
  if (!error)
    error = bcr_compile(resolver, argv[2], module, 3, &output);
  if (!error)
    error = bcr_output_write(output, argv[3]);

  const bcr_plan *plan = bcr_output_plan(output);
  const bcr_report *report = error ? bcr_error_report(error) : bcr_plan_report(plan);
  for (size_t index = 0; index < bcr_report_warning_count(report); ++index)
    fprintf(stderr, "warning: %s\n", bcr_report_warning(report, index));
  if (error)
    fprintf(stderr, "error: %s\n", bcr_error_text(error));
  else
    printf("%s: %s, wave size %u\n", argv[3], bcr_plan_target(plan), bcr_plan_wave_size(plan));

  const int status = error ? 1 : 0;
  bcr_error_destroy(error);
  bcr_output_destroy(output);
  bcr_module_destroy(module);
  bcr_resolver_destroy(resolver);
  return status;
}
