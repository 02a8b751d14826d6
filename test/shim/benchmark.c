/* What the shim costs a program that never asks for a device library. Each figure compares runs
 * with and without it that alternate, so that a change in the machine's load falls on both. */
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 1001, CALLS_IN_A_ROUND = 200 };

static char *const with_shim[] = {"LD_PRELOAD=" SHIM, NULL};
static char *const without_shim[] = {NULL};

static void require(bool condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "shim-benchmark: cannot %s\n", what);
    exit(1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare(const void *left, const void *right) {
  const double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static double median(double *values) {
  qsort(values, ROUNDS, sizeof *values, compare);
  return values[ROUNDS / 2];
}

struct comparison {
  double alone;
  double added;
};

static struct comparison alternate(double (*time_round)(bool, const char *), const char *path) {
  double alone[ROUNDS];
  double added[ROUNDS];
  for (int round = 0; round < ROUNDS; ++round) {
    const bool shim_is_first = round % 2;
    const double first = time_round(shim_is_first, path);
    const double second = time_round(!shim_is_first, path);
    alone[round] = shim_is_first ? second : first;
    added[round] = shim_is_first ? first - second : second - first;
  }
  return (struct comparison){median(alone), median(added)};
}

static double time_start(bool uses_shim, const char *path) {
  char *const arguments[] = {"true", NULL};
  pid_t child = 0;
  int status = 0;
  const double start = now();
  require(posix_spawn(&child, path, NULL, NULL, arguments, uses_shim ? with_shim : without_shim) ==
                  0 &&
              waitpid(child, &status, 0) == child && status == 0,
          "start a process");
  return now() - start;
}

/* libc's, then the shim's. */
static struct {
  __typeof__(&open) open;
  __typeof__(&stat) stat;
} functions[2];

static double time_calls(bool uses_shim, const char *path) {
  const double start = now();
  for (int call = 0; call < CALLS_IN_A_ROUND; ++call) {
    struct stat status;
    functions[uses_shim].stat(path, &status);
    const int descriptor = functions[uses_shim].open(path, O_RDONLY);
    if (descriptor >= 0)
      close(descriptor);
  }
  return (now() - start) / CALLS_IN_A_ROUND;
}

static void report_calls(const char *label, const char *path) {
  const struct comparison calls = alternate(time_calls, path);
  printf("| `stat` and `open` of %s | %.0f ns | %.1f%% | under 2%% |\n", label, calls.alone * 1e9,
         100 * calls.added / calls.alone);
}

int main(int argc, char **argv) {
  /* Preloaded into this very process, so that both kinds of call share one address space. */
  if (!dlopen(SHIM, RTLD_NOW | RTLD_NOLOAD)) {
    char *const arguments[] = {argv[0], "preloaded", NULL};
    if (argc == 1)
      execve("/proc/self/exe", arguments, with_shim);
    require(false, "preload " SHIM);
  }
  void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  for (int uses_shim = 0; uses_shim < 2; ++uses_shim) {
    functions[uses_shim].open = dlsym(uses_shim ? RTLD_DEFAULT : libc, "open");
    functions[uses_shim].stat = dlsym(uses_shim ? RTLD_DEFAULT : libc, "stat");
  }
  require(functions[0].stat && functions[0].stat != functions[1].stat, "find libc's own stat");

  puts("| Work | Without the shim | The shim adds | Target |\n|---|---|---|---|");
  const struct comparison start = alternate(time_start, "/bin/true");
  printf("| Starting a process | %.2f ms | %.2f ms | under 1 ms |\n", start.alone * 1e3,
         start.added * 1e3);
  report_calls("an unrelated file", "/usr/include/stdio.h");
  report_calls("an unrelated missing file", "/usr/include/no-such-file.h");
  return 0;
}
