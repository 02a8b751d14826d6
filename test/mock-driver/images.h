/* The code objects that the runtime has uploaded. A packet gives only a kernel's address, and
 * these give it a name. Not thread-safe. */
#ifndef BCRESOLVE_MOCK_IMAGES_H
#define BCRESOLVE_MOCK_IMAGES_H

#include <stddef.h>

struct image {
  const char *start;
  size_t size;
  struct image *older;
};

/* Remembers the bytes if they are a code object. */
void note_upload(const char *start, size_t size);

/* NULL if there is none. */
const struct image *image_holding(const void *address);

/* The caller frees the name. */
char *kernel_name_in(const struct image *image, const void *descriptor);

#endif
