/* A mock in front of a real HIP runtime, named by REAL_HIP. It passes every call on, except that
 * the one named by HIP_FAULTY_CALL does what HIP_FAULT says: "fail", "crash" or "hang", and that
 * HIP_CLAIMED_VERSION replaces its version. */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HIP_ERROR_OUT_OF_MEMORY = 2 };

static void *real_function(const char *name) {
  return dlsym(dlopen(getenv("REAL_HIP"), RTLD_NOW | RTLD_LOCAL), name);
}

static bool is(const char *variable, const char *value) {
  const char *setting = getenv(variable);
  return setting && strcmp(setting, value) == 0;
}

static bool fails(const char *name) {
  if (!is("HIP_FAULTY_CALL", name))
    return false;
  fprintf(stderr, "reached %s\n", name);
  if (is("HIP_FAULT", "crash"))
    raise(SIGABRT);
  while (is("HIP_FAULT", "hang"))
    pause();
  return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists that have their own. */
#define FORWARD(name, parameters, arguments)                                                       \
  int name parameters {                                                                            \
    return fails(#name) ? HIP_ERROR_OUT_OF_MEMORY                                                  \
                        : ((int(*) parameters)real_function(#name))arguments;                      \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

FORWARD(hipGetDeviceCount, (int *count), (count))
FORWARD(hipGetDeviceProperties, (void *properties, int device), (properties, device))
FORWARD(hipSetDevice, (int device), (device))
FORWARD(hipModuleLoadData, (void **module, const void *image), (module, image))
FORWARD(hipModuleGetFunction, (void **function, void *module, const char *name),
        (function, module, name))
FORWARD(hipModuleUnload, (void *module), (module))
FORWARD(hipMalloc, (void **memory, size_t size), (memory, size))
FORWARD(hipMemcpy, (void *to, const void *from, size_t size, int kind), (to, from, size, kind))
FORWARD(hipModuleLaunchKernel,
        (void *function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
         unsigned depth, unsigned shared, void *stream, void **arguments, void **extra),
        (function, x, y, z, width, height, depth, shared, stream, arguments, extra))
FORWARD(hipDeviceSynchronize, (void), ())

int hipRuntimeGetVersion(int *version) {
  const int status = ((int (*)(int *))real_function("hipRuntimeGetVersion"))(version);
  const char *claimed = getenv("HIP_CLAIMED_VERSION");
  if (claimed)
    *version = (int)strtol(claimed, NULL, 10);
  return fails("hipRuntimeGetVersion") ? HIP_ERROR_OUT_OF_MEMORY : status;
}

const char *hipGetErrorName(int error) {
  return ((const char *(*)(int))real_function("hipGetErrorName"))(error);
}
