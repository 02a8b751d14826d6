/* The few HIP calls that the launcher makes, bound at run time so that one build serves HIP 5, 6
 * and 7 and needs none of them. hipError_t is an int, 0 for success, and every handle a pointer. */
#ifndef BCRESOLVE_LAUNCHER_HIP_RUNTIME_H
#define BCRESOLVE_LAUNCHER_HIP_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

enum { HIP_SUCCESS = 0, HIP_ILLEGAL_ADDRESS = 700, HIP_ASSERT = 710, HIP_LAUNCH_FAILURE = 719 };
enum { HIP_HOST_TO_DEVICE = 1, HIP_DEVICE_TO_HOST = 2 };
enum { HIP_LIMIT_STACK_SIZE = 0 };

struct hip_runtime {
  const char *path;

  const char *(*hipGetErrorName)(int error);
  int (*hipRuntimeGetVersion)(int *version);
  int (*hipGetDeviceCount)(int *count);
  int (*hipSetDevice)(int device);
  int (*hipModuleLoadData)(void **module, const void *image);
  int (*hipModuleGetFunction)(void **function, void *module, const char *name);
  int (*hipModuleUnload)(void *module);
  int (*hipMalloc)(void **memory, size_t size);
  int (*hipMemcpy)(void *to, const void *from, size_t size, int direction);
  int (*hipModuleLaunchKernel)(void *function, unsigned groups_x, unsigned groups_y,
                               unsigned groups_z, unsigned group_size_x, unsigned group_size_y,
                               unsigned group_size_z, unsigned shared_bytes, void *stream,
                               void **arguments, void **extra);
  int (*hipDeviceSynchronize)(void);
  /* NULL before HIP 5.3, whose code objects hold a stack of a fixed size. */
  int (*hipDeviceSetLimit)(int limit, size_t value);

  /* hipDeviceProp_t changed in HIP 6, so the offset belongs to the symbol that was bound. */
  int (*hipGetDeviceProperties)(void *properties, int device);
  size_t target_id_offset;
};

/* Whether the loader finds a file for `library`, be it of any use or not. */
bool hip_runtime_exists(const char *library);

/* On failure, `reason` names the library and says why it cannot be used. */
bool hip_runtime_load(struct hip_runtime *hip, const char *library, char *reason,
                      size_t reason_size);

#endif
