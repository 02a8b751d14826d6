/* Takes pairs of words, ACTION PATH, and prints one line for each call: its result, or "not found".
 * An action is the name of a libc function, or one of those in `prepare` and `measure`. */
#include "probe_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 16, PROCESSES = 32 };

struct worker {
  pthread_t thread;
  const char *path;
  long size;
};

static void *work(void *data) {
  struct worker *worker = data;
  worker->size = call_by_name("open", worker->path);
  return NULL;
}

/* Opens `path` in threads and in forked children at once. Gives the size if all saw the same. */
static long open_at_once(const char *path, int threads, int children) {
  struct worker workers[WORKERS];
  for (int index = 0; index < threads; ++index) {
    workers[index] = (struct worker){.path = path};
    if (pthread_create(&workers[index].thread, NULL, work, &workers[index]) != 0)
      abort();
  }
  int sizes[2];
  if (pipe(sizes) != 0)
    abort();
  for (int index = 0; index < children; ++index)
    if (fork() == 0) {
      alarm(60);
      const long size = call_by_name("open", path);
      _exit(write(sizes[1], &size, sizeof size) < 0);
    }
  close(sizes[1]);
  while (wait(NULL) > 0) {
  }

  const long own = call_by_name("open", path);
  bool all_agree = true;
  for (int index = 0; index < children; ++index) {
    long size = 0;
    all_agree &= read(sizes[0], &size, sizeof size) == sizeof size && size == own;
  }
  for (int index = 0; index < threads; ++index)
    all_agree &= pthread_join(workers[index].thread, NULL) == 0 && workers[index].size == own;
  close(sizes[0]);
  errno = own < 0 ? ENOENT : EDOM;
  return all_agree ? own : 0;
}

static long count_mappings(const char *name) {
  FILE *maps = fopen("/proc/self/maps", "r");
  long count = 0;
  for (char line[8192]; maps && fgets(line, sizeof line, maps);)
    count += strstr(line, name) != NULL;
  return maps && fclose(maps) == 0 ? count : -1;
}

static long (*call_from_llvm)(long (*)(const char *, const char *), const char *, const char *);

/* The actions that print nothing. */
static bool prepare(const char *action, const char *path) {
  bool succeeded = false;
  if (strcmp(action, "load") == 0 || strcmp(action, "call-from") == 0) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    succeeded = library != NULL;
    if (library && strcmp(action, "call-from") == 0)
      call_from_llvm = (__typeof__(call_from_llvm))dlsym(library, "mock_llvm_call");
  } else if (strcmp(action, "chdir") == 0) {
    succeeded = chdir(path) == 0;
  } else if (strcmp(action, "shell") == 0) {
    succeeded = system(path) == 0; // NOLINT(bugprone-command-processor): the test wrote it.
  } else {
    return false;
  }
  if (!succeeded)
    printf("%s failed\n", action);
  return true;
}

static long measure(const char *action, const char *path) {
  if (strcmp(action, "threads") == 0)
    return open_at_once(path, WORKERS, 0);
  if (strcmp(action, "threads-and-forks") == 0)
    return open_at_once(path, WORKERS, WORKERS);
  if (strcmp(action, "processes") == 0)
    return open_at_once(path, 0, PROCESSES);
  if (strcmp(action, "is-mapped") == 0)
    return count_mappings(path) > 0;
  return call_by_name(action, path);
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int index = 1; index + 1 < argc; index += 2) {
    if (prepare(argv[index], argv[index + 1]))
      continue;
    /* After "=", a name is the program's own idea, and no argument. */
    const char *path = argv[index + 1] + (argv[index + 1][0] == '=');
    errno = EDOM;
    const long result =
        call_from_llvm ? call_from_llvm(measure, argv[index], path) : measure(argv[index], path);
    if (result == -1)
      puts(errno == ENOENT ? "not found" : strerror(errno));
    else
      printf("%ld%s\n", result, errno == EDOM ? "" : ", but errno changed");
  }
  return 0;
}
