#include "shim/translation.h"

#include "shim/answer.h"
#include "shim/caller.h"
#include "shim/choice.h"
#include "shim/command_line.h"
#include "shim/gate.h"
#include "shim/log.h"
#include "shim/paths.h"

#include <endian.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first block holds a text such as "LLVM19.1.7": after 16 bytes, its length and then each
 * character, in six bits apiece. */
enum { TEXT_OFFSET = 16, BITS = 6, CODE_OF_A = 26, CODE_OF_ZERO = 52 };

static unsigned character(uint64_t text, unsigned index) {
  return (unsigned)(text >> BITS * (index + 1)) % (1U << BITS);
}

/* The major version of the LLVM that wrote the file, from its first bytes, so that most programs
 * never load the resolver. 0 if it is no bitcode, and UINT_MAX if only a full reader could tell. */
static unsigned producer_major(int descriptor) {
  uint64_t text = 0;
  char start[TEXT_OFFSET + sizeof text];
  if (pread(descriptor, start, sizeof start, 0) != sizeof start ||
      memcmp(start, "BC\xC0\xDE", 4) != 0)
    return 0;
  memcpy(&text, start + TEXT_OFFSET, sizeof text);
  text = le64toh(text);
  unsigned index = 0;
  for (const char *letter = "LLVM"; *letter; ++letter)
    if (character(text, index++) != (unsigned)(CODE_OF_A + *letter - 'A'))
      return UINT_MAX;
  unsigned major = 0;
  for (; index < 7 && character(text, index) - CODE_OF_ZERO < 10; ++index)
    major = 10 * major + character(text, index) - CODE_OF_ZERO;
  return major;
}

char *find_translation(int descriptor, const char *path) {
  if (!is_library_name(last_component(path)) || !gate_enter())
    return NULL;
  char *translation = NULL;
  const unsigned producer = producer_major(descriptor);
  if (producer && find_caller() == CALLER_COMPILER && producer > reading_llvm() &&
      !is_users_file(path)) {
    char *real = realpath(path, NULL);
    char *owner = real ? strndup(real, (size_t)(last_component(real) - 1 - real)) : NULL;
    char *folder = owner ? folder_completing(owner) : NULL;
    translation = folder ? real_path_in(folder, last_component(real), "") : NULL;
    free(folder);
    free(owner);
    free(real);
  }
  if (translation)
    log_debug("open: %s -> %s", path, translation);
  gate_leave();
  return translation;
}
