#include "events.h"

#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

static struct event {
  bool exists, is_set, resets_itself;
} events[KFD_SIGNAL_EVENT_LIMIT];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

int create_event(struct kfd_ioctl_create_event_args *args) {
  pthread_mutex_lock(&mutex);
  /* KFD keeps 0 for itself. */
  uint32_t id = 1;
  while (id < KFD_SIGNAL_EVENT_LIMIT && events[id].exists)
    ++id;
  if (id < KFD_SIGNAL_EVENT_LIMIT)
    events[id] = (struct event){.exists = true, .resets_itself = args->auto_reset != 0};
  pthread_mutex_unlock(&mutex);
  args->event_id = args->event_slot_index = args->event_trigger_data = id;
  return id < KFD_SIGNAL_EVENT_LIMIT ? 0 : ENOMEM;
}

static int change_event(uint32_t id, bool exists, bool is_set) {
  pthread_mutex_lock(&mutex);
  bool known = id < KFD_SIGNAL_EVENT_LIMIT && events[id].exists;
  if (known) {
    events[id].exists = exists;
    events[id].is_set = is_set;
    pthread_cond_broadcast(&changed);
  }
  pthread_mutex_unlock(&mutex);
  return known ? 0 : EINVAL;
}

int destroy_event(uint32_t id) {
  return change_event(id, /*exists=*/false, /*is_set=*/false);
}

int set_event(uint32_t id) {
  return change_event(id, /*exists=*/true, /*is_set=*/true);
}

int reset_event(uint32_t id) {
  return change_event(id, /*exists=*/true, /*is_set=*/false);
}

/* The result that the wait would have if it ended now. Needs the mutex. */
static uint32_t try_wait(const struct kfd_ioctl_wait_events_args *args) {
  const struct kfd_event_data *awaited = pointer_to(args->events_ptr);
  uint32_t set_count = 0;
  for (uint32_t index = 0; index < args->num_events; ++index) {
    uint32_t id = awaited[index].event_id;
    if (id >= KFD_SIGNAL_EVENT_LIMIT || !events[id].exists)
      return KFD_IOC_WAIT_RESULT_FAIL;
    set_count += events[id].is_set;
  }
  if (set_count < (args->wait_for_all ? args->num_events : 1))
    return KFD_IOC_WAIT_RESULT_TIMEOUT;
  for (uint32_t index = 0; index < args->num_events; ++index) {
    struct event *event = &events[awaited[index].event_id];
    if (event->resets_itself)
      event->is_set = false;
  }
  return KFD_IOC_WAIT_RESULT_COMPLETE;
}

int wait_for_events(struct kfd_ioctl_wait_events_args *args) {
  /* In milliseconds. The largest value means no limit, and 49 days will do for that. */
  uint64_t end = clock_nanoseconds() + (uint64_t)args->timeout * (NANOSECONDS_PER_SECOND / 1000);
  struct timespec deadline = {(time_t)(end / NANOSECONDS_PER_SECOND),
                              (long)(end % NANOSECONDS_PER_SECOND)};
  pthread_mutex_lock(&mutex);
  do
    args->wait_result = try_wait(args);
  while (args->wait_result == KFD_IOC_WAIT_RESULT_TIMEOUT &&
         pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &deadline) == 0);
  pthread_mutex_unlock(&mutex);
  return args->wait_result == KFD_IOC_WAIT_RESULT_FAIL ? EIO : 0;
}
