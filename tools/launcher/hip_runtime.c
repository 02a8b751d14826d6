#include "hip_runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Where gcnArchName lies in each layout of hipDeviceProp_t. */
enum { TARGET_ID_OFFSET_HIP5 = 396, TARGET_ID_OFFSET_R0600 = 1160 };

#define BIND(function)                                                                             \
  do {                                                                                             \
    hip->function = (__typeof__(hip->function))dlsym(handle, #function);                           \
    if (!hip->function)                                                                            \
      return #function;                                                                            \
  } while (0)

/* Returns the name of the first function that is missing, or NULL. */
static const char *bind_functions(struct hip_runtime *hip, void *handle) {
  BIND(hipGetDeviceCount);
  BIND(hipGetErrorName);
  BIND(hipRuntimeGetVersion);
  BIND(hipSetDevice);
  BIND(hipModuleLoadData);
  BIND(hipModuleGetFunction);
  BIND(hipModuleUnload);
  BIND(hipMalloc);
  BIND(hipMemcpy);
  BIND(hipModuleLaunchKernel);
  BIND(hipDeviceSynchronize);
  hip->hipDeviceSetLimit = (int (*)(int, size_t))dlsym(handle, "hipDeviceSetLimit");

  /* The versioned name first: only it promises a layout. */
  hip->hipGetDeviceProperties = (int (*)(void *, int))dlsym(handle, "hipGetDevicePropertiesR0600");
  hip->target_id_offset = TARGET_ID_OFFSET_R0600;
  if (!hip->hipGetDeviceProperties) {
    BIND(hipGetDeviceProperties);
    hip->target_id_offset = TARGET_ID_OFFSET_HIP5;
  }
  return NULL;
}

bool hip_runtime_exists(const char *library) {
  /* With this flag, a file that is found and not yet loaded is the one failure without an error. */
  dlerror();
  return dlopen(library, RTLD_LAZY | RTLD_NOLOAD) || !dlerror() ||
         (strchr(library, '/') && access(library, F_OK) == 0);
}

bool hip_runtime_load(struct hip_runtime *hip, const char *library, char *reason,
                      size_t reason_size) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    /* When a dependency is at fault, the loader names only that. */
    const char *message = dlerror();
    if (strstr(message, library))
      snprintf(reason, reason_size, "%s", message);
    else
      snprintf(reason, reason_size, "%s: %s", library, message);
    return false;
  }

  const char *missing = bind_functions(hip, handle);
  if (missing) {
    snprintf(reason, reason_size, "%s: not a HIP runtime: it has no %s", library, missing);
    dlclose(handle);
    return false;
  }

  struct link_map *map = NULL;
  hip->path = dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 ? map->l_name : library;
  return true;
}
