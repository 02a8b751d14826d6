/* Reads LLVM's major version out of bytes that need not end in a null. Each gives 0 for none. */
#pragma once

#include <stddef.h>

/* N, if the text up to `end` starts with `label` and then "N.". */
unsigned major_after(const char *text, const char *end, const char *label);

typedef void *memmem_function(const void *, size_t, const void *, size_t);

/* `find` must be libc's own: in a program built with AddressSanitizer, the program's memmem would
 * end it for reading the gaps between its constants. */
unsigned major_in_text(const char *start, const char *end, memmem_function *find);
