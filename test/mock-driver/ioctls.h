#ifndef BCRESOLVE_MOCK_IOCTLS_H
#define BCRESOLVE_MOCK_IOCTLS_H

#include "execute.h"

/* Answers an ioctl on /dev/kfd, and returns 0 or an errno value. It goes by the number alone,
 * because the size of an argument grows from one version of KFD to the next. */
int serve_ioctl(unsigned number, void *argument);

/* All that the runtime has allocated and not freed. The caller frees the list. */
struct mock_range *list_allocations(size_t *count);

#endif
