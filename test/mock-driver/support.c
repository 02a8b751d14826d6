#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <sysexits.h>
#include <time.h>
#include <unistd.h>

void mock_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("mock driver: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(EX_SOFTWARE);
}

uint64_t clock_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}
