/* c99-client MODULE TARGET OUT: compiles through the C API, and exits with the error's code.
 * It prints nothing itself, so any output is the library's. */
#include <bcresolve/bcresolve.h>

int main(int argc, char **argv) {
  if (argc != 4)
    return BCR_ERROR_INVALID_ARGUMENT;
  bcr_resolver *resolver = NULL;
  bcr_module *module = NULL;
  bcr_output *output = NULL;
  bcr_error *error = bcr_resolver_create(NULL, &resolver);
  if (!error)
    error = bcr_module_from_file(argv[1], &module);
  if (!error)
    error = bcr_compile(resolver, argv[2], module, 3, &output);
  bcr_resolver_destroy(resolver);
  bcr_module_destroy(module);
  if (!error)
    error = bcr_output_write(output, argv[3]);
  const int status = (int)bcr_error_get_code(error);
  bcr_output_destroy(output);
  bcr_error_destroy(error);
  return status;
}
