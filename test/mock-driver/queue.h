/* AQL queues, each served by a thread. Each function returns 0 or an errno value. */
#ifndef BCRESOLVE_MOCK_QUEUE_H
#define BCRESOLVE_MOCK_QUEUE_H

#include <linux/kfd_ioctl.h>

int create_queue(struct kfd_ioctl_create_queue_args *args);
int destroy_queue(const struct kfd_ioctl_destroy_queue_args *args);

#endif
