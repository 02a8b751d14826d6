#include "dispatch.h"

#include "images.h"
#include "plugin.h"
#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The arguments of the HSA runtime's three built-in kernels, which work in phases. */
struct copy_position {
  char *source, *destination;
};
struct aligned_copy_arguments {
  struct copy_position phases[4], end;
  uint32_t work_items;
};
struct misaligned_copy_arguments {
  struct copy_position phases[2], end;
  uint32_t work_items;
};
struct fill_arguments {
  uint32_t *phases[2], *end;
  uint32_t value, work_items;
};

static __typeof__(&mock_gpu_dispatch) plugin;

/* Guards the plug-in and the list of images. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void open_plugin(void) {
  const char *path = getenv("MOCK_GPU_PLUGIN");
  if (!path || !*path)
    return;
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (handle)
    plugin = (__typeof__(plugin))dlsym(handle, "mock_gpu_dispatch");
  if (!plugin)
    mock_fail("cannot load MOCK_GPU_PLUGIN: %s", dlerror());
}

void load_plugin(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_plugin);
}

static void copy(struct copy_position start, struct copy_position end) {
  size_t size = (size_t)(end.source - start.source);
  memmove(start.destination, start.source, size);
  note_upload(start.destination, size);
}

/* Built-in kernels have no names, but each repeats the grid size at a place of its own. The
 * shortest arguments are tried first, because what lies past them is left from earlier calls. */
static void run_built_in_kernel(const hsa_kernel_dispatch_packet_t *packet) {
  const struct fill_arguments *fill = packet->kernarg_address;
  const struct misaligned_copy_arguments *misaligned = packet->kernarg_address;
  const struct aligned_copy_arguments *aligned = packet->kernarg_address;
  if (fill->work_items == packet->grid_size_x) {
    for (uint32_t *word = fill->phases[0]; word < fill->end; ++word)
      *word = fill->value;
  } else if (misaligned->work_items == packet->grid_size_x) {
    copy(misaligned->phases[0], misaligned->end);
  } else if (aligned->work_items == packet->grid_size_x) {
    copy(aligned->phases[0], aligned->end);
  } else {
    mock_fail("the kernel at %p is neither uploaded nor a known copy or fill of the runtime",
              pointer_to(packet->kernel_object));
  }
}

void run_dispatch(const struct gpu *gpu, const void *queue,
                  const hsa_kernel_dispatch_packet_t *packet, uint64_t dispatch_id) {
  pthread_mutex_lock(&mutex);
  const struct mock_kernel_descriptor *descriptor = pointer_to(packet->kernel_object);
  const struct image *image = image_holding(descriptor);
  if (!image) {
    run_built_in_kernel(packet);
  } else if (plugin) {
    char *name = kernel_name_in(image, descriptor);
    struct mock_dispatch dispatch = {.processor = gpu->processor,
                                     .kernel_name = name,
                                     .packet = packet,
                                     .descriptor = descriptor,
                                     .image = image->start,
                                     .image_size = image->size,
                                     .queue = queue,
                                     .dispatch_id = dispatch_id};
    int result = plugin(&dispatch);
    if (result != 0)
      mock_fail("the plug-in failed on kernel %s with %d", name, result);
    free(name);
  }
  pthread_mutex_unlock(&mutex);
}
