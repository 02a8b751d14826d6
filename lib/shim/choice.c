#include "shim/choice.h"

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
  /* Whether a failure is final, rather than the cue to ask for less. */
  bool is_last;
  /* If not NULL, set when damage is the cause of a failure, which is then final too. */
  bool *is_damaged;
};

static bool succeeded(const struct resolver_api *api, bcr_error *error, bool is_last) {
  if (!error)
    return true;
  if (is_last && api->error_get_code(error) == BCR_ERROR_INCOMPATIBLE_LLVM)
    log_error_once(api->error_message(error), "; install an older rocm-device-libs beside them");
  else if (is_last && api->error_get_code(error) == BCR_ERROR_DAMAGED_LIBRARY)
    log_error_once(api->error_message(error), "; reinstall the package that holds it");
  else
    log_debug("%s", api->error_message(error));
  api->error_destroy(error);
  return false;
}

/* NULL unless an install was chosen. */
static bcr_installs *find_installs(const struct resolver_api *api, struct request request) {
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
  if (request.is_damaged && api->error_get_code(error) == BCR_ERROR_DAMAGED_LIBRARY)
    *request.is_damaged = request.is_last = true;
  if (succeeded(api, error, request.is_last))
    return installs;
  api->installs_destroy(installs);
  return NULL;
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

static unsigned reading_llvm(void) {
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
  FILE *arguments = fopen("/proc/self/cmdline", "re");
  if (!arguments)
    return false;
  char *argument = NULL;
  size_t capacity = 0;
  bool found = false;
  while (!found && getdelim(&argument, &capacity, '\0', arguments) > 0) {
    const char *name = strncmp(argument, "gfx", 3) == 0 ? argument : strstr(argument, "=gfx");
    found = name && copy_target(target, strchr(name, 'x') + 1);
  }
  free(argument);
  fclose(arguments);
  return found;
}

static bool target_of_machine(const struct resolver_api *api, char *target) {
  bcr_resolver *resolver = NULL;
  bcr_gpus *gpus = NULL;
  if (succeeded(api, api->resolver_create(NULL, &resolver), false))
    succeeded(api, api->find_gpus(resolver, &gpus), false);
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
static bcr_installs *find_best(const struct resolver_api *api, unsigned llvm_major,
                               const char *wanted_name) {
  struct request request = {.directory = variable("BCRESOLVE_SHIM_INSTALL"),
                            .llvm_major = llvm_major};
  const unsigned version = usual_code_object_version(llvm_major);
  char target[TARGET_SIZE];
  bcr_installs *installs = NULL;
  if (target_in_file_name(target, wanted_name) || target_in_arguments(target) ||
      target_of_machine(api, target)) {
    request.target = target;
    request.code_object_version = version;
    installs = version ? find_installs(api, request) : NULL;
    request.code_object_version = 0;
    bool is_damaged = false;
    request.is_damaged = &is_damaged;
    installs = installs ? installs : find_installs(api, request);
    request.is_damaged = NULL;
    /* Asking for less would only hide the damage. */
    if (is_damaged)
      return NULL;
  }
  if (!installs && version) {
    /* A version is judged only together with a target, and every release has this one. */
    request.target = "gfx900";
    request.code_object_version = version;
    installs = find_installs(api, request);
  }
  request.target = NULL;
  request.code_object_version = 0;
  request.is_last = true;
  return installs ? installs : find_installs(api, request);
}

static const bcr_installs *chosen_installs(const struct resolver_api *api,
                                           const char *wanted_name) {
  /* A choice made before any LLVM was loaded does not bind the LLVM that comes. */
  static _Atomic(bcr_installs *) without_llvm;
  static _Atomic(bcr_installs *) with_llvm;
  const unsigned llvm_major = reading_llvm();
  _Atomic(bcr_installs *) *choice = llvm_major ? &with_llvm : &without_llvm;
  bcr_installs *first = atomic_load(choice);
  if (first)
    return first;
  bcr_installs *installs = find_best(api, llvm_major, wanted_name);
  if (installs && atomic_compare_exchange_strong(choice, &first, installs)) {
    log_debug("serving %s", api->installs_directory(installs, chosen_index(api, installs)));
    return installs;
  }
  api->installs_destroy(installs);
  return atomic_load(choice);
}

/* Asked anew each time: the folder may have been deleted, or replaced by another user's. */
static char *complete_folder(const struct resolver_api *api, const bcr_installs *installs) {
  const char *folder = NULL;
  return installs && succeeded(api, api->installs_complete_folder(installs, &folder), true)
             ? strdup(folder)
             : NULL;
}

char *chosen_folder(const char *wanted_name) {
  const struct resolver_api *api = load_resolver();
  return api ? complete_folder(api, chosen_installs(api, wanted_name)) : NULL;
}

char *folder_completing(const char *directory) {
  const struct resolver_api *api = load_resolver();
  if (!api)
    return NULL;
  bcr_installs *installs = find_installs(
      api, (struct request){.directory = directory, .llvm_major = reading_llvm(), .is_last = true});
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
  bcr_installs *own =
      access(root, F_OK) == 0 ? find_installs(api, (struct request){.root = root}) : NULL;
  const bcr_installs *installs = own ? own : chosen_installs(api, NULL);
  const char *linker = api->installs_linker(installs, chosen_index(api, installs));
  char *copy = linker ? strdup(linker) : NULL;
  api->installs_destroy(own);
  return copy;
}
