#include "shim/choice.h"

#include "shim/command_line.h"
#include "shim/host_llvm.h"
#include "shim/log.h"
#include "shim/resolver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TARGET_SIZE = 32 };

struct request {
  const char *directory;
  const char *root;
  const char *target;
  unsigned llvm_major;
  unsigned code_object_version;
};

/* Consumes `error`, and says aloud what the user must put right. */
static void report(const struct resolver_api *api, bcr_error *error, bool is_needed) {
  const bcr_error_code code = api->error_get_code(error);
  const char *message = api->error_message(error);
  if (code == BCR_ERROR_INCOMPATIBLE_LLVM && is_needed)
    log_error_once(message, "; install an older rocm-device-libs beside them");
  else if (code == BCR_ERROR_DAMAGED_LIBRARY && is_needed)
    log_error_once(message, "; reinstall the package that holds it");
  else if (code == BCR_ERROR_NOT_FOUND && is_needed)
    log_error_once(message, "; install rocm-device-libs, or run `bcresolve doctor` to see why");
  else if (code == BCR_ERROR_UNSUPPORTED_TARGET && is_needed)
    log_error_once(message, "; install a ROCm that has it, or see `bcresolve targets`");
  else if (error)
    log_debug("%s", message);
  api->error_destroy(error);
}

/* Leaves `*chosen` alone unless an install was chosen. */
static bcr_error *find_installs(const struct resolver_api *api, struct request request,
                                bcr_installs **chosen) {
  bcr_options *options = NULL;
  bcr_resolver *resolver = NULL;
  bcr_installs *installs = NULL;
  bcr_error *error = api->options_create(&options);
  error = error ? error : api->options_set_device_lib_path(options, request.directory);
  error = error ? error : api->options_set_rocm_path(options, request.root);
  error = error ? error : api->options_set_llvm_major(options, request.llvm_major);
  error =
      error ? error : api->options_set_code_object_version(options, request.code_object_version);
  error = error ? error : api->resolver_create(options, &resolver);
  error = error ? error : api->find_installs(resolver, request.target, &installs);
  error = error ? error : api->installs_require_chosen(installs);
  api->resolver_destroy(resolver);
  api->options_destroy(options);
  if (error)
    api->installs_destroy(installs);
  else
    *chosen = installs;
  return error;
}

static size_t chosen_index(const struct resolver_api *api, const bcr_installs *installs) {
  size_t index = 0;
  while (index < api->installs_count(installs) &&
         api->installs_fitness(installs, index) != BCR_FITNESS_CHOSEN)
    ++index;
  return index;
}

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

unsigned reading_llvm(void) {
  const char *named = variable("BCRESOLVE_LLVM");
  if (!named)
    return host_llvm_major();
  /* If this gives 0, the resolver reads the variable itself, and refuses it. */
  unsigned major = 0;
  for (; *named >= '0' && *named <= '9' && major < 100; ++named)
    major = 10 * major + (unsigned)(*named - '0');
  return major;
}

/* The code object version that this LLVM writes by default; 0 if every install serves it. */
static unsigned usual_code_object_version(unsigned llvm_major) {
  return llvm_major >= 21 ? 6 : llvm_major >= 18 ? 5 : 0;
}

static bool copy_target(char *target, const char *digits) {
  const int size = (int)strspn(digits, "0123456789abcdefghijklmnopqrstuvwxyz-");
  return *digits >= '1' && *digits <= '9' &&
         snprintf(target, TARGET_SIZE, "gfx%.*s", size, digits) < TARGET_SIZE;
}

static bool target_in_file_name(char *target, const char *name) {
  static const char isa_file[] = "oclc_isa_version_";
  return name && strncmp(name, isa_file, sizeof isa_file - 1) == 0 &&
         copy_target(target, name + sizeof isa_file - 1);
}

/* As in -mcpu=gfx90a, chip=gfx90a or -target-cpu gfx90a. A compiler lists the folder before it asks
 * for any file, so nothing else tells in time what it is building for. */
static bool target_in_arguments(char *target) {
  for (char *const *argument = program_arguments(); *argument; ++argument) {
    const char *name = strncmp(*argument, "gfx", 3) == 0 ? *argument : strstr(*argument, "=gfx");
    if (name && copy_target(target, strchr(name, 'x') + 1))
      return true;
  }
  return false;
}

static bool target_of_machine(const struct resolver_api *api, char *target) {
  bcr_resolver *resolver = NULL;
  bcr_gpus *gpus = NULL;
  bcr_error *error = api->resolver_create(NULL, &resolver);
  report(api, error ? error : api->find_gpus(resolver, &gpus), false);
  bool found = false;
  for (size_t index = 0; !found && index < api->gpus_count(gpus); ++index) {
    const char *name = api->gpus_hidden_by(gpus, index) ? NULL : api->gpus_target(gpus, index);
    found = name && snprintf(target, TARGET_SIZE, "%s", name) < TARGET_SIZE;
  }
  api->gpus_destroy(gpus);
  api->resolver_destroy(resolver);
  return found;
}

/* The install cannot change once a file of it has been read, so this guesses what the program will
 * go on to need, and settles for less only if no install has that. */
static bcr_error *find_best(const struct resolver_api *api, unsigned llvm_major,
                            const char *wanted_name, bcr_installs **chosen) {
  struct request request = {.directory = variable("BCRESOLVE_SHIM_INSTALL"),
                            .llvm_major = llvm_major};
  const unsigned version = usual_code_object_version(llvm_major);
  char target[TARGET_SIZE];
  if (target_in_file_name(target, wanted_name) || target_in_arguments(target) ||
      target_of_machine(api, target)) {
    request.target = target;
    request.code_object_version = version;
    if (version)
      report(api, find_installs(api, request, chosen), false);
    request.code_object_version = 0;
    bcr_error *error = *chosen ? NULL : find_installs(api, request, chosen);
    /* Asking for less would only hide the damage. */
    if (api->error_get_code(error) == BCR_ERROR_DAMAGED_LIBRARY)
      return error;
    report(api, error, api->error_get_code(error) == BCR_ERROR_UNSUPPORTED_TARGET);
  }
  if (!*chosen && version) {
    /* A version is judged only together with a target, and every release has this one. */
    request.target = "gfx900";
    request.code_object_version = version;
    report(api, find_installs(api, request, chosen), false);
  }
  request.target = NULL;
  request.code_object_version = 0;
  return *chosen ? NULL : find_installs(api, request, chosen);
}

static void warn_if_passed_over(const struct resolver_api *api, const bcr_installs *installs) {
  const bcr_report *search = api->installs_report(installs);
  for (size_t index = 0; index < api->report_warning_count(search); ++index) {
    if (api->report_warning_code(search, index) != BCR_WARNING_INSTALL_PASSED_OVER)
      continue;
    const char *text = api->report_warning(search, index);
    char *first_line = strndup(text, strcspn(text, "\n"));
    if (first_line)
      log_warning_once(first_line);
    free(first_line);
  }
}

static const bcr_installs *chosen_installs(const struct resolver_api *api, const char *wanted_name,
                                           bool is_needed) {
  /* A choice made before any LLVM was loaded does not bind the LLVM that comes. */
  static _Atomic(bcr_installs *) without_llvm;
  static _Atomic(bcr_installs *) with_llvm;
  const unsigned llvm_major = reading_llvm();
  _Atomic(bcr_installs *) *choice = llvm_major ? &with_llvm : &without_llvm;
  bcr_installs *first = atomic_load(choice);
  if (first)
    return first;
  bcr_installs *installs = NULL;
  report(api, find_best(api, llvm_major, wanted_name, &installs), is_needed);
  if (installs && atomic_compare_exchange_strong(choice, &first, installs)) {
    log_debug("serving %s", api->installs_directory(installs, chosen_index(api, installs)));
    warn_if_passed_over(api, installs);
    return installs;
  }
  api->installs_destroy(installs);
  return atomic_load(choice);
}

/* Asked anew each time: the folder may have been deleted, or replaced by another user's. */
static char *complete_folder(const struct resolver_api *api, const bcr_installs *installs) {
  const char *folder = NULL;
  if (installs)
    report(api, api->installs_complete_folder(installs, &folder), true);
  return folder ? strdup(folder) : NULL;
}

char *chosen_folder(const char *wanted_name, bool is_needed) {
  const struct resolver_api *api = load_resolver();
  return api ? complete_folder(api, chosen_installs(api, wanted_name, is_needed)) : NULL;
}

char *folder_completing(const char *directory) {
  const struct resolver_api *api = load_resolver();
  if (!api)
    return NULL;
  bcr_installs *installs = NULL;
  bcr_error *error = find_installs(
      api, (struct request){.directory = directory, .llvm_major = reading_llvm()}, &installs);
  report(api, error, api->error_get_code(error) != BCR_ERROR_NOT_FOUND);
  /* The search also looks below the folder that it is given. */
  const char *found = api->installs_directory(installs, chosen_index(api, installs));
  char *folder = found && strcmp(found, directory) == 0 ? complete_folder(api, installs) : NULL;
  api->installs_destroy(installs);
  return folder;
}

char *linker_for(const char *root) {
  const struct resolver_api *api = load_resolver();
  if (!api)
    return NULL;
  bcr_installs *own = NULL;
  if (access(root, F_OK) == 0)
    report(api, find_installs(api, (struct request){.root = root}, &own), false);
  const bcr_installs *installs = own ? own : chosen_installs(api, NULL, true);
  const char *linker = api->installs_linker(installs, chosen_index(api, installs));
  char *copy = linker ? strdup(linker) : NULL;
  api->installs_destroy(own);
  return copy;
}
