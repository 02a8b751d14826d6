/* What the runtime asks libdrm about a render node. Answering here spares mocking DRM's ioctls. */
#include "support.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct amdgpu_device {
  int fd;
};

INTERPOSED int amdgpu_device_initialize(int fd, uint32_t *major_version, uint32_t *minor_version,
                                        amdgpu_device_handle *device_handle) {
  *device_handle = malloc(sizeof **device_handle);
  if (!*device_handle)
    return -ENOMEM;
  /* As in libdrm, the handle outlives the caller's descriptor. */
  (*device_handle)->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
  *major_version = 3;
  *minor_version = 49;
  return 0;
}

INTERPOSED int amdgpu_device_deinitialize(amdgpu_device_handle device_handle) {
  close(device_handle->fd);
  free(device_handle);
  return 0;
}

INTERPOSED int amdgpu_device_get_fd(amdgpu_device_handle device_handle) {
  return device_handle->fd;
}

INTERPOSED const char *amdgpu_get_marketing_name(amdgpu_device_handle dev) {
  (void)dev;
  return "Mock GPU";
}

INTERPOSED int amdgpu_query_gpu_info(amdgpu_device_handle dev, struct amdgpu_gpu_info *info) {
  (void)dev;
  /* The family matters only to images, which are off. The frequency is in kHz. */
  *info = (struct amdgpu_gpu_info){.family_id = AMDGPU_FAMILY_AI,
                                   .gpu_counter_freq = NANOSECONDS_PER_SECOND / 1000};
  return 0;
}
