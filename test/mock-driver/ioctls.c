#include "ioctls.h"

#include "gpus.h"
#include "queue.h"
#include "support.h"

#include <errno.h>
#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

enum { WAIT_MICROSECONDS = 1000 };

/* Its address is its handle. */
struct allocation {
  struct mock_range range;
  bool is_vram;
  LIST_ENTRY(allocation) links;
};

static LIST_HEAD(, allocation) allocations;
static size_t allocation_count;
static uint64_t vram_in_use;
static pthread_mutex_t allocations_mutex = PTHREAD_MUTEX_INITIALIZER;

struct mock_range *list_allocations(size_t *count) {
  pthread_mutex_lock(&allocations_mutex);
  struct mock_range *ranges = calloc(allocation_count + 1, sizeof *ranges);
  if (!ranges)
    mock_fail("out of memory");
  *count = 0;
  for (struct allocation *each = LIST_FIRST(&allocations); each; each = LIST_NEXT(each, links))
    ranges[(*count)++] = each->range;
  pthread_mutex_unlock(&allocations_mutex);
  return ranges;
}

static int get_version(struct kfd_ioctl_get_version_args *args) {
  /* Linux 6.1's, whatever the headers say: a later one promises ioctls that are not served. */
  args->major_version = 1;
  args->minor_version = 11;
  return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args) {
  const struct machine *machine = mock_machine();
  struct kfd_process_device_apertures *apertures =
      pointer_to(args->kfd_process_device_apertures_ptr);
  for (unsigned index = 0; index < args->num_of_nodes && index < machine->gpu_count; ++index)
    apertures[index] = (struct kfd_process_device_apertures){
        .lds_base = 1ULL << 48,
        .lds_limit = (1ULL << 48) + UINT32_MAX,
        .scratch_base = 2ULL << 48,
        .scratch_limit = (2ULL << 48) + UINT32_MAX,
        .gpuvm_base = 1ULL << 16,
        .gpuvm_limit = (1ULL << 47) - 1,
        .gpu_id = machine->gpus[index].id,
    };
  if (args->num_of_nodes == 0 || args->num_of_nodes > machine->gpu_count)
    args->num_of_nodes = machine->gpu_count;
  return 0;
}

static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *args) {
  uint64_t now = clock_nanoseconds();
  args->gpu_clock_counter = args->cpu_clock_counter = args->system_clock_counter = now;
  args->system_clock_freq = NANOSECONDS_PER_SECOND;
  return 0;
}

/* A negative mode is a query. MOCK_GPU fixes the mode, so HSA_XNACK cannot change it. */
static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *args) {
  bool enabled = mock_machine()->xnack;
  if (args->xnack_enabled >= 0 && (args->xnack_enabled != 0) != enabled)
    return EPERM;
  args->xnack_enabled = enabled;
  return 0;
}

static int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args *args) {
  struct allocation *allocation = malloc(sizeof *allocation);
  if (!allocation)
    return ENOMEM;
  /* A program's own memory gets another address on the GPU. */
  const bool is_programs = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
  *allocation = (struct allocation){
      .range = {args->va_addr, args->size, is_programs ? args->mmap_offset : args->va_addr},
      .is_vram = (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) != 0};
  pthread_mutex_lock(&allocations_mutex);
  LIST_INSERT_HEAD(&allocations, allocation, links);
  ++allocation_count;
  vram_in_use += allocation->is_vram ? args->size : 0;
  pthread_mutex_unlock(&allocations_mutex);
  args->handle = (uintptr_t)allocation;
  /* The device is /dev/zero, which can be mapped only from its start. */
  args->mmap_offset = 0;
  return 0;
}

static int free_memory(const struct kfd_ioctl_free_memory_of_gpu_args *args) {
  struct allocation *allocation = pointer_to(args->handle);
  pthread_mutex_lock(&allocations_mutex);
  LIST_REMOVE(allocation, links);
  --allocation_count;
  vram_in_use -= allocation->is_vram ? allocation->range.size : 0;
  pthread_mutex_unlock(&allocations_mutex);
  free(allocation);
  return 0;
}

/* Linux 6.0 added this call, and older headers lack it. */
enum { AVAILABLE_MEMORY_NUMBER = 0x23 };

static int get_available_memory(uint64_t *available) {
  pthread_mutex_lock(&allocations_mutex);
  *available = vram_in_use < MOCK_MEMORY_BYTES ? MOCK_MEMORY_BYTES - vram_in_use : 0;
  pthread_mutex_unlock(&allocations_mutex);
  return 0;
}

/* The runtime reserves VRAM's addresses without access, but a mock GPU is a thread. */
static int map_memory(struct kfd_ioctl_map_memory_to_gpu_args *args) {
  const struct allocation *allocation = pointer_to(args->handle);
  if (allocation->is_vram && mprotect(pointer_to(allocation->range.address), allocation->range.size,
                                      PROT_READ | PROT_WRITE) != 0)
    return errno;
  args->n_success = args->n_devices;
  return 0;
}

static int unmap_memory(struct kfd_ioctl_unmap_memory_from_gpu_args *args) {
  args->n_success = args->n_devices;
  return 0;
}

static int create_event(struct kfd_ioctl_create_event_args *args) {
  static atomic_uint count;
  args->event_id = args->event_trigger_data = ++count;
  args->event_slot_index = args->event_id % KFD_SIGNAL_EVENT_LIMIT;
  return 0;
}

/* Events never fire. The runtime looks at its signals after every wait, so a short sleep keeps its
 * threads from spinning, and no wake-up can be lost. */
static int wait_for_events(struct kfd_ioctl_wait_events_args *args) {
  if (args->timeout > 0)
    usleep(WAIT_MICROSECONDS);
  args->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
  return 0;
}

int serve_ioctl(unsigned number, void *argument) {
  switch (number) {
  case _IOC_NR(AMDKFD_IOC_GET_VERSION):
    return get_version(argument);
  case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
    return get_apertures(argument);
  case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
    return get_clock_counters(argument);
  case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
    return set_xnack_mode(argument);

  case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
    return allocate_memory(argument);
  case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
    return free_memory(argument);
  case AVAILABLE_MEMORY_NUMBER:
    return get_available_memory(argument);
  case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
    return map_memory(argument);
  case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
    return unmap_memory(argument);

  case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
    return create_queue(argument);
  case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
    return destroy_queue(argument);

  case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
    return create_event(argument);
  case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
    return wait_for_events(argument);

  /* These mean nothing without hardware. */
  case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
  case _IOC_NR(AMDKFD_IOC_SET_EVENT):
  case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
  case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
  case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
  case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
  case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
  case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
  case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
    return 0;

  /* Among them SVM, which the runtime probes and then does without. */
  default:
    return EINVAL;
  }
}
