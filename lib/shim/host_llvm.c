#include "shim/host_llvm.h"

#include "shim/gate.h"
#include "shim/log.h"
#include "shim/objects.h"

#include <execinfo.h>
#include <stdatomic.h>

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
