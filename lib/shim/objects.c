#include "shim/objects.h"

#include "shim/paths.h"
#include "shim/real.h"
#include "shim/version_text.h"

#include <stdint.h>
#include <string.h>

bool is_resolver(const struct dl_phdr_info *object) {
  static const char name[] = "libbcresolve.so";
  return strncmp(last_component(object->dlpi_name), name, sizeof name - 1) == 0;
}

int nearest_frame(const struct dl_phdr_info *object, const struct stack *stack) {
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

unsigned major_in_object(const struct dl_phdr_info *object) {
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
