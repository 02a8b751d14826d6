#include "shim/answer.h"

#include "shim/choice.h"
#include "shim/paths.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const suffixes[] = {".bc", ".amdgcn.bc"};

/* The hash of the working directory, as realpath last spelt it. */
static _Atomic uint64_t resolved_working_folder;

char *real_path_in(const char *folder, const char *name, const char *suffix) {
  char *path = NULL;
  if (asprintf(&path, "%s/%s%s", folder, name, suffix) < 0)
    return NULL;
  char *real = realpath(path, NULL);
  free(path);
  return real;
}

/* The real path of the library `stem` in `folder`, under either naming. */
static char *find_library(const char *folder, const char *stem) {
  char *path = NULL;
  for (size_t index = 0; !path && index < COUNT(suffixes); ++index)
    path = real_path_in(folder, stem, suffixes[index]);
  return path;
}

/* If `folder` holds libraries, the folder that they really are in: people link them one by one. */
static char *find_owner(const char *folder) {
  static const char *const stems[] = {"ocml", "ockl", "opencl"};
  char *path = NULL;
  for (size_t index = 0; !path && index < COUNT(stems); ++index)
    path = find_library(folder, stems[index]);
  if (path)
    *strrchr(path, '/') = '\0';
  return path;
}

char *folder_answering(const char *folder, const char *wanted_name, enum purpose purpose) {
  char *owner = find_owner(folder);
  const bool is_rocm = is_rocm_library_place(folder);
  const bool is_plausible =
      owner || strcmp(folder, ".") == 0 || has_bitcode_folder_shape(folder) ||
      hash_of(folder, strlen(folder)) == atomic_load(&resolved_working_folder);
  /* A compiler also takes the status of its output, which may have any name. */
  const bool is_needed = is_rocm || purpose != TO_STAT;
  char *answer = NULL;
  if (is_rocm || is_plausible)
    answer = owner ? folder_completing(owner) : chosen_folder(wanted_name, is_needed);
  free(owner);
  return answer;
}

void answer_beside(const char *path) {
  atomic_store(&resolved_working_folder, hash_of(path, (size_t)(last_component(path) - 1 - path)));
}

bool lists(int descriptor, const char *stem) {
  for (size_t index = 0; index < COUNT(suffixes); ++index) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", stem, suffixes[index]);
    if (faccessat(descriptor, name, F_OK, 0) == 0)
      return true;
  }
  return false;
}
