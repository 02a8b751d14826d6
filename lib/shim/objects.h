/* The files that are loaded in this process: which are on the stack, and which carry an LLVM. */
#pragma once

#include <link.h>
#include <stdbool.h>

enum { MOST_FRAMES = 64 };

struct stack {
  void *frames[MOST_FRAMES];
  int depth;
};

bool is_resolver(const struct dl_phdr_info *object);

/* The innermost frame that is in `object`; MOST_FRAMES if none is. */
int nearest_frame(const struct dl_phdr_info *object, const struct stack *stack);

/* The major version of its LLVM; 0 if it has none. */
unsigned major_in_object(const struct dl_phdr_info *object);
