#include "shim/host_llvm.h"

#include "shim/gate.h"
#include "shim/log.h"
#include "shim/paths.h"
#include "shim/real.h"
#include "shim/version_text.h"

#include <ctype.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 64 };

struct stack {
  void *frames[MOST_FRAMES];
  int depth;
};

static bool is_resolver(const struct dl_phdr_info *object) {
  static const char name[] = "libbcresolve.so";
  return strncmp(last_component(object->dlpi_name), name, sizeof name - 1) == 0;
}

/* The innermost frame that is in `object`; MOST_FRAMES if none is. */
static int nearest_frame(const struct dl_phdr_info *object, const struct stack *stack) {
  for (int frame = 0; frame < stack->depth; ++frame)
    for (int index = 0; index < object->dlpi_phnum; ++index) {
      const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
      const uintptr_t offset =
          (uintptr_t)stack->frames[frame] - object->dlpi_addr - segment->p_vaddr;
      if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
        return frame;
    }
  return MOST_FRAMES;
}

static unsigned major_in_segments(const struct dl_phdr_info *object, ElfW(Word) flags) {
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
    if (segment->p_type != PT_LOAD || segment->p_flags != flags)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
    const unsigned major = major_in_text(start, start + segment->p_filesz, REAL(memmem));
    if (major)
      return major;
  }
  return 0;
}

static unsigned major_in_object(const struct dl_phdr_info *object) {
  const char *name = last_component(object->dlpi_name);
  const char *end = name + strlen(name);
  const unsigned named = major_after(name, end, "libLLVM-") + major_after(name, end, "libLLVM.so.");
  if (named)
    return named;
  /* Older linkers put the constants in the segment of the code. */
  ElfW(Word) flags = PF_R | PF_X;
  for (int index = 0; index < object->dlpi_phnum; ++index)
    if (object->dlpi_phdr[index].p_type == PT_LOAD && object->dlpi_phdr[index].p_flags == PF_R)
      flags = PF_R;
  return major_in_segments(object, flags);
}

struct search {
  struct stack stack;
  /* The callers are searched first, since reading every library of a large program is slow. */
  bool wants_callers;
  int frame;
  unsigned major;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  const int frame = nearest_frame(object, &search->stack);
  if (is_resolver(object) || (search->wants_callers ? frame >= search->frame : frame < MOST_FRAMES))
    return 0;
  const unsigned major = major_in_object(object);
  if (major && (search->wants_callers || !search->major || major < search->major)) {
    search->major = major;
    search->frame = frame;
  }
  return 0;
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = object->dlpi_adds;
  return 1;
}

static unsigned find_llvm_major(void) {
  static atomic_uint found;
  static atomic_ullong loads_searched;
  unsigned long long loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (atomic_load(&loads_searched) == loads || atomic_load(&found))
    return atomic_load(&found);

  struct search search = {.wants_callers = true, .frame = MOST_FRAMES};
  search.stack.depth = backtrace(search.stack.frames, MOST_FRAMES);
  dl_iterate_phdr(search_object, &search);
  search.wants_callers = false;
  if (!search.major)
    dl_iterate_phdr(search_object, &search);

  unsigned none = 0;
  if (search.major && atomic_compare_exchange_strong(&found, &none, search.major))
    log_debug("this process carries LLVM %u", search.major);
  atomic_store(&loads_searched, loads);
  return atomic_load(&found);
}

unsigned host_llvm_major(void) {
  loader_enter();
  const unsigned major = find_llvm_major();
  loader_leave();
  return major;
}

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

/* They read a file with the same code as a compiler, and keep its bytes. */
static bool is_copying_tool(void) {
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
  const enum caller caller = is_copying_tool() || dl_iterate_phdr(is_calling_resolver, &stack)
                                 ? CALLER_NEEDS_TRUTH
                             : dl_iterate_phdr(is_calling_llvm, &stack) ? CALLER_COMPILER
                                                                        : CALLER_OTHER;
  loader_leave();
  return caller;
}
