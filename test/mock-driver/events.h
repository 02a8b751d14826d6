/* KFD's events, on which the runtime's threads sleep. Without them they would spin.
 * Each function returns 0 or an errno value. */
#ifndef BCRESOLVE_MOCK_EVENTS_H
#define BCRESOLVE_MOCK_EVENTS_H

#include <linux/kfd_ioctl.h>
#include <stdint.h>

int create_event(struct kfd_ioctl_create_event_args *args);
int destroy_event(uint32_t id);
int set_event(uint32_t id);
int reset_event(uint32_t id);
int wait_for_events(struct kfd_ioctl_wait_events_args *args);

#endif
