#include "shim/caller.h"

#include "shim/gate.h"
#include "shim/objects.h"
#include "shim/paths.h"

#include <ctype.h>
#include <errno.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

/* Searching a large library takes tens of milliseconds, so the answers are kept, each in the lowest
 * bit of its file's hash. */
static bool carries_llvm(const struct dl_phdr_info *object) {
  static _Atomic uint64_t answers[256];
  const uint64_t key = (hash_of(object->dlpi_name, strlen(object->dlpi_name)) ^ object->dlpi_addr)
                       << 1;
  _Atomic uint64_t *slot = &answers[(key >> 13) % COUNT(answers)];
  uint64_t answer = atomic_load(slot);
  if (answer >> 1 != key >> 1) {
    answer = key | (major_in_object(object) != 0);
    atomic_store(slot, answer);
  }
  return answer & 1;
}

static int is_calling_resolver(struct dl_phdr_info *object, size_t size, void *stack) {
  (void)size;
  return is_resolver(object) && nearest_frame(object, stack) < MOST_FRAMES;
}

static int is_calling_llvm(struct dl_phdr_info *object, size_t size, void *stack) {
  (void)size;
  return nearest_frame(object, stack) < MOST_FRAMES && carries_llvm(object);
}

/* Our worker does its own search. The others read a file with the same code as a compiler, and
 * keep its bytes. */
static bool program_needs_truth(void) {
  static const char *const names[] = {"bcresolve-worker",
                                      "llvm-ar",
                                      "llvm-ranlib",
                                      "llvm-lib",
                                      "llvm-cat",
                                      "llvm-strip",
                                      "llvm-objcopy",
                                      "llvm-offload-binary",
                                      "clang-offload-bundler",
                                      "clang-offload-packager"};
  for (size_t index = 0; index < COUNT(names); ++index) {
    const char *found = strstr(program_invocation_short_name, names[index]);
    if (found && !isalpha((unsigned char)found[strlen(names[index])]))
      return true;
  }
  return false;
}

enum caller find_caller(void) {
  /* More than the return address, which may be in another interposer, or in a script that the
   * compiler has called. */
  struct stack stack;
  loader_enter();
  stack.depth = backtrace(stack.frames, MOST_FRAMES);
  const enum caller caller = program_needs_truth() || dl_iterate_phdr(is_calling_resolver, &stack)
                                 ? CALLER_NEEDS_TRUTH
                             : dl_iterate_phdr(is_calling_llvm, &stack) ? CALLER_COMPILER
                                                                        : CALLER_OTHER;
  loader_leave();
  return caller;
}
