/* Loads the library, links a module with it and unloads it, many times. Prints the bytes in use on
 * the heap and the number of mappings and descriptors, first when all is warm and then at the end.
 */
#include <bcresolve/bcresolve.h>

#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WARM_ROUNDS = 5, ROUNDS = 25 };

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

static void use_once(const char *path, const char *module_file) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  bcr_resolver *resolver = NULL;
  bcr_module *module = NULL;
  bcr_output *output = NULL;
  if (!library || CALL(bcr_resolver_create)(NULL, &resolver) ||
      CALL(bcr_module_from_file)(module_file, &module) ||
      CALL(bcr_link)(resolver, "gfx90a", module, BCR_PRODUCT_BITCODE, &output))
    abort();
  CALL(bcr_output_destroy)(output);
  CALL(bcr_module_destroy)(module);
  CALL(bcr_resolver_destroy)(resolver);
  dlclose(library);
}

static void print_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  FILE *maps = fopen("/proc/self/maps", "r");
  if (!maps)
    abort();
  int mappings = 0;
  for (char line[8192]; fgets(line, sizeof line, maps);)
    ++mappings;
  /* The lowest free descriptor. */
  const int descriptor = fileno(maps);
  fclose(maps);
  dprintf(STDOUT_FILENO, "%zu %d %d\n", heap.uordblks + heap.hblkhd, mappings, descriptor);
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  for (int round = 1; round <= ROUNDS; ++round) {
    use_once(argv[1], argv[2]);
    if (round == WARM_ROUNDS || round == ROUNDS)
      print_use();
  }
  /* No fork handler may be left pointing at nothing. */
  if (fork() == 0)
    _exit(0);
  int status = 1;
  wait(&status);
  return status;
}
