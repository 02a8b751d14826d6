#include "shim/redirect.h"

#include "shim/choice.h"
#include "shim/gate.h"
#include "shim/host_llvm.h"
#include "shim/log.h"
#include "shim/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const suffixes[] = {".bc", ".amdgcn.bc"};

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static char *real_path_in(const char *folder, const char *name, const char *suffix) {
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

/* The complete folder that answers for `folder`. One that holds some of an install is completed
 * from that install or not at all, so that two are never mixed. */
static char *folder_answering(const char *folder, const char *wanted_name) {
  char *owner = find_owner(folder);
  const bool is_rocm = is_rocm_library_place(folder);
  const bool is_plausible = owner || strcmp(folder, ".") == 0 || has_bitcode_folder_shape(folder);
  char *answer = NULL;
  /* Outside ROCm's own folders, a missing ocml.bc may well be one that `make` is about to build. */
  if ((is_rocm || (is_plausible && host_llvm_major())) && !is_called_by_resolver())
    answer = owner ? folder_completing(owner) : chosen_folder(wanted_name);
  free(owner);
  return answer;
}

static char *substitute_library(const char *path) {
  const char *name = last_component(path);
  char *folder = name == path ? strdup(".") : strndup(path, (size_t)(name - 1 - path));
  char *answer = folder ? folder_answering(folder, name) : NULL;
  char *substitute = answer ? real_path_in(answer, name, "") : NULL;
  if (answer && !substitute)
    log_debug("the install has no %s, and another install's would not match its libraries", name);
  free(answer);
  free(folder);
  return substitute;
}

static char *substitute_linker(const char *path) {
  /* Starting a program also fails as not found if it exists and its interpreter does not. */
  if (access(path, F_OK) == 0 || is_called_by_resolver())
    return NULL;
  char *root = strndup(path, linker_root_length(path));
  char *linker = root ? linker_for(root) : NULL;
  char *substitute = linker ? realpath(linker, NULL) : NULL;
  free(linker);
  free(root);
  return substitute;
}

static char *tidy_copy(int at, const char *path) {
  char *copy = NULL;
  if (at == AT_FDCWD || path[0] == '/') {
    copy = strdup(path);
  } else {
    char descriptor[16];
    snprintf(descriptor, sizeof descriptor, "%d", at);
    char *folder = real_path_in("/proc/self/fd", descriptor, "");
    if (folder && asprintf(&copy, "%s/%s", folder, path) < 0)
      copy = NULL;
    free(folder);
  }
  if (copy)
    tidy_path(copy);
  return copy;
}

char *find_substitute(const char *function, int at, const char *path) {
  const char *name = last_component(path);
  const char *extension = strrchr(name, '.');
  /* Other bitcode is common, and is turned away before anything is allocated. */
  if ((extension && strcmp(extension, ".bc") == 0 && !is_library_name(name)) || !gate_enter())
    return NULL;
  char *tidy = tidy_copy(at, path);
  char *substitute = NULL;
  if (tidy && is_library_name(name))
    substitute = substitute_library(tidy);
  else if (tidy && *name && linker_root_length(tidy) > 0)
    substitute = substitute_linker(tidy);
  else if (tidy && is_rocm_bitcode_folder(tidy))
    substitute = folder_answering(tidy, NULL);
  if (substitute)
    log_debug("%s: %s -> %s", function, path, substitute);
  free(tidy);
  gate_leave();
  return substitute;
}

static bool lists(int descriptor, const char *stem) {
  for (size_t index = 0; index < COUNT(suffixes); ++index) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", stem, suffixes[index]);
    if (faccessat(descriptor, name, F_OK, 0) == 0)
      return true;
  }
  return false;
}

static bool lacks_retired_file(int descriptor) {
  static const char *const stems[] = {"hip", "oclc_daz_opt_off", "oclc_daz_opt_on",
                                      "oclc_correctly_rounded_sqrt_off",
                                      "oclc_correctly_rounded_sqrt_on"};
  for (size_t index = 0; index < COUNT(stems); ++index)
    if (!lists(descriptor, stems[index]))
      return true;
  return false;
}

char *find_fuller_listing(int descriptor, const char *path) {
  /* clang can be given a folder of any name. In other programs, looking into every folder would
   * slow down a walk over a data set. */
  const bool is_candidate =
      may_be_rocm_path(path) || strstr(program_invocation_short_name, "clang") != NULL;
  if (!is_candidate || !gate_enter())
    return NULL;
  char *tidy = tidy_copy(AT_FDCWD, path);
  char *fuller = NULL;
  /* Without an LLVM the program is `ls`, `cp` or the like, which must see what is there. */
  if (tidy && access(path, F_OK) == 0 &&
      (lists(descriptor, "ocml") || is_rocm_bitcode_folder(tidy)) &&
      lacks_retired_file(descriptor) && host_llvm_major())
    fuller = folder_answering(tidy, NULL);
  if (fuller)
    log_debug("opendir: %s is completed from %s", path, fuller);
  free(tidy);
  gate_leave();
  return fuller;
}
