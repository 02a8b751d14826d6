#include "shim/redirect.h"

#include "shim/answer.h"
#include "shim/caller.h"
#include "shim/choice.h"
#include "shim/command_line.h"
#include "shim/folder_view.h"
#include "shim/gate.h"
#include "shim/log.h"
#include "shim/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The hash of the absolute path of the library that this thread was last told is there. */
static _Thread_local __attribute__((tls_model("initial-exec"))) uint64_t last_claim;

static void report_missing(const char *name, enum purpose purpose) {
  /* A compiler also takes the status of its output, which may have any name. */
  if (strncmp(name, "oclc_isa_", strlen("oclc_isa_")) == 0 && purpose != TO_STAT)
    log_error_once(name,
                   " is not among the device libraries that this program was given; `bcresolve "
                   "targets` shows which have it, for `bcresolve run --rocm-path`");
  log_debug("the install has no %s, and another install's would not match its libraries", name);
}

static char *substitute_library(const char *path, enum purpose purpose, enum caller caller) {
  const char *name = last_component(path);
  char *folder = name == path ? strdup(".") : strndup(path, (size_t)(name - 1 - path));
  char *answer = folder && (caller == CALLER_COMPILER || is_rocm_library_place(folder))
                     ? folder_answering(folder, name, purpose)
                     : NULL;
  char *substitute = answer ? real_path_in(answer, name, "") : NULL;
  if (answer && !substitute)
    report_missing(name, purpose);
  free(answer);
  free(folder);
  return substitute;
}

static char *substitute_linker(const char *path) {
  /* Starting a program also fails as not found if it exists and its interpreter does not. */
  if (access(path, F_OK) == 0)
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
    char *folder = path_of_descriptor(at);
    if (folder && asprintf(&copy, "%s/%s", folder, path) < 0)
      copy = NULL;
    free(folder);
  }
  if (copy)
    tidy_path(copy);
  return copy;
}

static char *substitute_folder(const char *path, enum purpose purpose) {
  char *folder = folder_answering(path, NULL, purpose);
  if (!folder || purpose != TO_OPEN)
    return folder;
  char *view = make_view(folder);
  /* A read-only cache can hold no view, and needs none. */
  if (!view && access(folder, W_OK) != 0)
    return folder;
  free(folder);
  return view;
}

/* Anyone but a compiler may be asking in order to write, and so must learn the truth. */
static bool is_entitled(enum caller caller, enum purpose purpose, const char *name) {
  return caller == CALLER_COMPILER ||
         (caller == CALLER_OTHER &&
          (purpose == TO_START || (purpose == TO_OPEN && is_library_name(name))));
}

static char *substitute_path(int at, const char *path, enum purpose purpose) {
  const char *name = last_component(path);
  const enum caller caller = find_caller();
  char *tidy =
      is_entitled(caller, purpose, name) && !is_users_file(path) ? tidy_copy(at, path) : NULL;
  char *absolute = tidy ? absolute_copy(tidy) : NULL;
  const uint64_t hash = absolute ? hash_of(absolute, strlen(absolute)) : 0;
  char *substitute = NULL;
  if (!tidy) {
    substitute = NULL;
  } else if (purpose == TO_CHECK_WRITING) {
    /* clang gives up on an output that is there and may not be written. Once we have said that it
     * is there, the only way back is to let the write go on, to the real path. */
    substitute = hash && hash == last_claim ? strdup("/dev/null") : NULL;
  } else if (is_library_name(name)) {
    substitute = substitute_library(tidy, purpose, caller);
    last_claim = substitute && purpose != TO_OPEN ? hash : 0;
  } else if (*name && linker_root_length(tidy) > 0) {
    substitute = substitute_linker(tidy);
  } else if (is_rocm_bitcode_folder(tidy)) {
    substitute = substitute_folder(tidy, purpose);
  }
  free(absolute);
  free(tidy);
  return substitute;
}

char *find_substitute(const char *function, int at, const char *path, enum purpose purpose) {
  const char *name = last_component(path);
  const char *extension = strrchr(name, '.');
  /* Other bitcode is common, and is turned away before anything is allocated. */
  if (purpose == TO_WRITE ||
      (extension && strcmp(extension, ".bc") == 0 && !is_library_name(name)) || !gate_enter())
    return NULL;
  char *viewed = at != AT_FDCWD && name == path ? folder_behind_view(at) : NULL;
  char *substitute = !viewed                       ? substitute_path(at, path, purpose)
                     : purpose != TO_CHECK_WRITING ? real_path_in(viewed, name, "")
                                                   : NULL;
  if (substitute)
    log_debug("%s: %s -> %s", function, path, substitute);
  free(viewed);
  gate_leave();
  return substitute;
}

void release_substitute(char *substitute) {
  const int entry_errno = errno;
  if (substitute)
    close_view(substitute);
  free(substitute);
  errno = entry_errno;
}

char *find_resolved_name(const char *path) {
  const int entry_errno = errno;
  char *substitute = find_substitute("realpath", AT_FDCWD, path, TO_LOOK);
  char *name = substitute ? absolute_copy(path) : NULL;
  /* A bare name must still be answered in its new spelling. */
  if (name && path[0] != '/')
    answer_beside(name);
  release_substitute(substitute);
  errno = entry_errno;
  return name;
}
