#include "shim/listing.h"

#include "plan/release_table.h"
#include "shim/answer.h"
#include "shim/caller.h"
#include "shim/folder_view.h"
#include "shim/gate.h"
#include "shim/log.h"
#include "shim/paths.h"
#include "shim/real.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Beyond this many open at once, a listing is left as it is. */
enum { MOST_LISTINGS = 256 };

static struct listing {
  /* The program's stream; NULL if the slot is free. */
  _Atomic(DIR *) stream;
  DIR *fuller;
} listings[MOST_LISTINGS];
static atomic_int listing_count;

static struct listing *listing_of(DIR *stream) {
  for (int index = 0; stream && atomic_load(&listing_count) > 0 && index < MOST_LISTINGS; ++index)
    if (atomic_load(&listings[index].stream) == stream)
      return &listings[index];
  return NULL;
}

static bool lacks_retired_file(int descriptor) {
  for (size_t index = 0; index < COUNT(retired_files); ++index)
    if (retired_files[index].clang_wants_it && !lists(descriptor, retired_files[index].stem))
      return true;
  return false;
}

/* A folder that lists what the open one lacks, to be freed. */
static char *find_fuller_listing(int descriptor, const char *path) {
  if (!path) {
    const int entry_errno = errno;
    char *viewed = folder_behind_view(descriptor);
    errno = entry_errno;
    return viewed;
  }
  /* clang can be given a folder of any name. In other programs, looking into every folder would
   * slow down a walk over a data set. */
  const bool is_candidate =
      may_be_rocm_path(path) || strstr(program_invocation_short_name, "clang") != NULL;
  if (!is_candidate || !gate_enter())
    return NULL;
  char *tidy = strdup(path);
  if (tidy)
    tidy_path(tidy);
  char *fuller = NULL;
  /* A folder that was opened and is not there is a view. In a real one, anyone but a compiler is
   * `ls`, `cp` or the like, and must see what is there. */
  if (tidy && (access(path, F_OK) != 0 ||
               ((lists(descriptor, "ocml") || is_rocm_bitcode_folder(tidy)) &&
                lacks_retired_file(descriptor) && find_caller() == CALLER_COMPILER)))
    fuller = folder_answering(tidy, NULL, TO_OPEN);
  if (fuller)
    log_debug("opendir: %s is completed from %s", path, fuller);
  free(tidy);
  gate_leave();
  return fuller;
}

void complete_listing(DIR *stream, const char *path) {
  char *folder = find_fuller_listing(dirfd(stream), path);
  if (!folder)
    return;
  const int entry_errno = errno;
  DIR *fuller = REAL(opendir)(folder);
  for (int index = 0; fuller && index < MOST_LISTINGS; ++index) {
    DIR *none = NULL;
    if (atomic_compare_exchange_strong(&listings[index].stream, &none, stream)) {
      listings[index].fuller = fuller;
      atomic_fetch_add(&listing_count, 1);
      fuller = NULL;
    }
  }
  if (fuller)
    REAL(closedir)(fuller);
  free(folder);
  errno = entry_errno;
}

/* Whether to add `name`. If the folder has a naming of its own, the other is left out. */
static bool is_lacking(DIR *stream, const char *name) {
  const __auto_type probe = REAL(faccessat);
  const char *other_naming = strstr(name, ".amdgcn.") ? "ocml.bc" : "ocml.amdgcn.bc";
  return is_library_name(name) && probe(dirfd(stream), other_naming, F_OK, 0) != 0 &&
         probe(dirfd(stream), name, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
}

#define READ_ENTRY(name, stream)                                                                   \
  __auto_type entry = REAL(name)(stream);                                                          \
  const struct listing *listing = entry ? NULL : listing_of(stream);                               \
  if (listing) {                                                                                   \
    const int end_errno = errno;                                                                   \
    do                                                                                             \
      entry = REAL(name)(listing->fuller);                                                         \
    while (entry && !is_lacking(stream, entry->d_name));                                           \
    errno = end_errno;                                                                             \
  }                                                                                                \
  return entry

// glibc's headers give the parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

HOOK struct dirent *readdir(DIR *stream) {
  READ_ENTRY(readdir, stream);
}

HOOK struct dirent64 *readdir64(DIR *stream) {
  READ_ENTRY(readdir64, stream);
}

HOOK void rewinddir(DIR *stream) {
  const struct listing *listing = listing_of(stream);
  if (listing)
    REAL(rewinddir)(listing->fuller);
  REAL(rewinddir)(stream);
}

HOOK int closedir(DIR *stream) {
  struct listing *listing = listing_of(stream);
  if (listing) {
    REAL(closedir)(listing->fuller);
    atomic_fetch_sub(&listing_count, 1);
    atomic_store(&listing->stream, NULL);
  }
  return REAL(closedir)(stream);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
