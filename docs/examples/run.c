/* Runs the kernel `k` of a code object on four numbers:  run FILE */
#include <bcresolve/bcresolve.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: run FILE\n", stderr);
    return 2;
  }
  float numbers[4] = {0, 1, 2, 3};
  bcr_resolver *resolver = NULL;
  bcr_module *code = NULL;
  bcr_launch *launch = NULL;
  bcr_result *result = NULL;
  bcr_error *error = bcr_resolver_create(NULL, &resolver);
  if (!error)
    error = bcr_module_from_file(argv[1], &code);
  if (!error)
    error = bcr_launch_create(code, "k", &launch);
  if (!error)
    error = bcr_launch_set_block(launch, 4, 1, 1);
  if (!error)
    error = bcr_launch_add_buffer(launch, numbers, sizeof numbers);
  if (!error)
    error = bcr_run(resolver, launch, &result);

  if (error)
    fprintf(stderr, "error: %s\n", bcr_error_text(error));
  else
    printf("on %s: %g %g %g %g\n",
           bcr_result_device(result) == BCR_DEVICE_GPU ? "the GPU" : "the emulator", numbers[0],
           numbers[1], numbers[2], numbers[3]);

  const int status = error ? 1 : 0;
  bcr_error_destroy(error);
  bcr_result_destroy(result);
  bcr_launch_destroy(launch);
  bcr_module_destroy(code);
  bcr_resolver_destroy(resolver);
  return status;
}
