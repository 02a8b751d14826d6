#include "queue.h"

#include "dispatch.h"
#include "gpus.h"
#include "support.h"

#include <errno.h>
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

enum { MAX_QUEUES = 128, DOORBELL_SIZE = 8, POLL_MICROSECONDS = 250, BARRIER_SIGNAL_COUNT = 5 };

/* The formats of AMD's vendor-specific packets. */
enum { FORMAT_PM4_COMMANDS = 1, FORMAT_BARRIER_VALUE = 2 };

/* hsa_amd_barrier_value_packet_t, whose header is not C in every version. */
struct vendor_packet {
  uint16_t header;
  uint8_t format;
  hsa_signal_t signal;
  hsa_signal_value_t value, mask;
  uint32_t condition;
};

/* Every kind begins with the header and ends with the completion signal. */
union packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  struct vendor_packet vendor;
};

static struct queue {
  atomic_bool in_use, stopping;
  pthread_t thread;
  const struct gpu *gpu;
  amd_queue_t *descriptor;
  union packet *ring;
  uint64_t capacity;
} queues[MAX_QUEUES];

static hsa_signal_value_t value_of(hsa_signal_t signal) {
  const amd_signal_t *fields = pointer_to(signal.handle);
  return __atomic_load_n(&fields->value, __ATOMIC_ACQUIRE);
}

static bool barrier_is_open(const hsa_barrier_and_packet_t *barrier, bool needs_all) {
  int awaited = 0;
  int finished = 0;
  for (int index = 0; index < BARRIER_SIGNAL_COUNT; ++index) {
    if (barrier->dep_signal[index].handle) {
      ++awaited;
      finished += value_of(barrier->dep_signal[index]) == 0;
    }
  }
  return finished == awaited || (!needs_all && finished > 0);
}

static bool condition_holds(const struct vendor_packet *barrier) {
  if (!barrier->signal.handle)
    return true;
  hsa_signal_value_t value = value_of(barrier->signal) & barrier->mask;
  switch (barrier->condition) {
  case HSA_SIGNAL_CONDITION_EQ:
    return value == barrier->value;
  case HSA_SIGNAL_CONDITION_NE:
    return value != barrier->value;
  case HSA_SIGNAL_CONDITION_LT:
    return value < barrier->value;
  default:
    return value >= barrier->value;
  }
}

/* False if the packet is not yet written, or must wait. */
static bool try_packet(const struct queue *queue, const union packet *packet, uint64_t index) {
  unsigned type = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE) & 0xff;
  switch (type) {
  case HSA_PACKET_TYPE_INVALID:
    return false;
  case HSA_PACKET_TYPE_KERNEL_DISPATCH:
    run_dispatch(queue->gpu, queue->descriptor, &packet->dispatch, index);
    return true;
  case HSA_PACKET_TYPE_BARRIER_AND:
  case HSA_PACKET_TYPE_BARRIER_OR:
    return barrier_is_open(&packet->barrier, type == HSA_PACKET_TYPE_BARRIER_AND);
  case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
    if (packet->vendor.format == FORMAT_BARRIER_VALUE)
      return condition_holds(&packet->vendor);
    /* The runtime sends these to flush caches, and there are none. */
    if (packet->vendor.format == FORMAT_PM4_COMMANDS)
      return true;
    mock_fail("vendor-specific packets of format %u are not mocked", packet->vendor.format);
  default:
    mock_fail("packets of type %u are not mocked", type);
  }
}

static void complete(hsa_signal_t signal, uint64_t started) {
  amd_signal_t *fields = pointer_to(signal.handle);
  if (!fields)
    return;
  fields->start_ts = started;
  fields->end_ts = clock_nanoseconds();
  __atomic_fetch_sub(&fields->value, 1, __ATOMIC_SEQ_CST);
}

/* Polls, because the doorbell is plain memory here and a write to it wakes nobody. */
static void *serve_queue(void *argument) {
  struct queue *queue = argument;
  amd_queue_t *descriptor = queue->descriptor;
  while (!queue->stopping) {
    uint64_t index = descriptor->read_dispatch_id;
    union packet *packet = &queue->ring[index % queue->capacity];
    uint64_t started = clock_nanoseconds();
    if (index >= __atomic_load_n(&descriptor->write_dispatch_id, __ATOMIC_ACQUIRE) ||
        !try_packet(queue, packet, index)) {
      usleep(POLL_MICROSECONDS);
      continue;
    }
    hsa_signal_t completion = packet->dispatch.completion_signal;
    __atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    __atomic_store_n(&descriptor->read_dispatch_id, index + 1, __ATOMIC_RELEASE);
    complete(completion, started);
  }
  return NULL;
}

int create_queue(struct kfd_ioctl_create_queue_args *args) {
  const struct gpu *gpu = gpu_with_id(args->gpu_id);
  if (!gpu || args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
    return EINVAL;

  uint32_t id = 0;
  while (id < MAX_QUEUES && atomic_exchange(&queues[id].in_use, true))
    ++id;
  if (id == MAX_QUEUES)
    return ENOMEM;
  struct queue *queue = &queues[id];
  queue->stopping = false;
  queue->gpu = gpu;
  queue->descriptor =
      pointer_to(args->read_pointer_address - offsetof(amd_queue_t, read_dispatch_id));
  queue->ring = pointer_to(args->ring_base_address);
  queue->capacity = args->ring_size / sizeof(union packet);
  args->queue_id = id;
  args->doorbell_offset = (uint64_t)id * DOORBELL_SIZE;

  int error = pthread_create(&queue->thread, NULL, serve_queue, queue);
  if (error)
    queue->in_use = false;
  return error;
}

int destroy_queue(const struct kfd_ioctl_destroy_queue_args *args) {
  if (args->queue_id >= MAX_QUEUES || !queues[args->queue_id].in_use)
    return EINVAL;
  struct queue *queue = &queues[args->queue_id];
  /* The runtime frees the ring next, so the thread must be gone. */
  queue->stopping = true;
  pthread_join(queue->thread, NULL);
  queue->in_use = false;
  return 0;
}
