#include "images.h"

#include "support.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* Searched from the newest, because addresses are used again after a module is unloaded. */
static struct image *newest;

void note_upload(const char *start, size_t size) {
  if (size < sizeof(Elf64_Ehdr) || memcmp(start, ELFMAG, SELFMAG) != 0)
    return;
  struct image *image = malloc(sizeof *image);
  if (!image)
    mock_fail("out of memory");
  *image = (struct image){start, size, newest};
  newest = image;
}

const struct image *image_holding(const void *address) {
  const struct image *image = newest;
  while (image && (uintptr_t)address - (uintptr_t)image->start >= image->size)
    image = image->older;
  return image;
}

/* The table that `tag` points to, or NULL. The image is linked at address 0, and its section
 * headers are not loaded. */
static const void *dynamic_table(const struct image *image, Elf64_Sxword tag) {
  const Elf64_Ehdr *header = (const void *)image->start;
  const Elf64_Phdr *segments = (const void *)(image->start + header->e_phoff);
  for (int index = 0; index < header->e_phnum; ++index) {
    if (segments[index].p_type != PT_DYNAMIC)
      continue;
    const Elf64_Dyn *entry = (const void *)(image->start + segments[index].p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == tag)
        return image->start + entry->d_un.d_ptr;
  }
  return NULL;
}

char *kernel_name_in(const struct image *image, const void *descriptor) {
  static const char suffix[] = ".kd";
  const Elf64_Sym *symbol = dynamic_table(image, DT_SYMTAB);
  const char *names = dynamic_table(image, DT_STRTAB);
  /* Only a hash table counts the symbols, and its style varies; but lld puts the names later. */
  for (; symbol && names && (const char *)(symbol + 1) <= names; ++symbol) {
    if (symbol->st_value != (uintptr_t)descriptor - (uintptr_t)image->start ||
        ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
      continue;
    const char *name = names + symbol->st_name;
    const char *end = strrchr(name, '.');
    if (!end || strcmp(end, suffix) != 0)
      continue;
    char *copy = strndup(name, (size_t)(end - name));
    if (!copy)
      mock_fail("out of memory");
    return copy;
  }
  mock_fail("no symbol names the kernel descriptor at %p", descriptor);
}
