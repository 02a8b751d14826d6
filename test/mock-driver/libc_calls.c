/* The libc calls through which a runtime reaches the driver. Every other use passes through. */
#include "gpus.h"
#include "ioctls.h"
#include "support.h"
#include "topology.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Found on first use, because other libraries' constructors may run before ours. */
#define LIBC(function)                                                                             \
  ({                                                                                               \
    static void *_Atomic found;                                                                    \
    if (!found)                                                                                    \
      found = dlsym(RTLD_NEXT, #function);                                                         \
    (__typeof__(&(function)))found;                                                                \
  })

_Static_assert(sizeof(struct stat) == sizeof(struct stat64) &&
                   sizeof(struct dirent) == sizeof(struct dirent64),
               "each large-file call is served by its plain twin");

static atomic_int kfd_fd = -1;

static int fail_with(int error) {
  errno = error;
  return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

/* Files. */

static int open_topology_file(const struct topology_entry *entry) {
  if (!entry || !entry->text)
    return fail_with(entry ? EISDIR : ENOENT);
  int fd = memfd_create("mock-topology", MFD_CLOEXEC);
  if (fd >= 0 && pwrite(fd, entry->text, strlen(entry->text), 0) < 0)
    mock_fail("cannot serve the topology's %s: %s", entry->path, strerror(errno));
  return fd;
}

/* Each mapping of /dev/zero is fresh memory, which is all that the runtime maps a device for. */
static int open_device(void) {
  return LIBC(open)("/dev/zero", O_RDWR | O_CLOEXEC);
}

static const char render_node[] = "/dev/dri/renderD";

static bool is_render_node(const char *path) {
  return strncmp(path, render_node, strlen(render_node)) == 0;
}

static bool render_node_exists(const char *path) {
  const char *minor = path + strlen(render_node);
  const char *absent = getenv("MOCK_GPU_ABSENT_RENDER_NODE");
  if (absent && strcmp(absent, minor) == 0)
    return false;
  const struct machine *machine = mock_machine();
  for (unsigned index = 0; index < machine->gpu_count; ++index)
    if (machine->gpus[index].render_minor == strtoul(minor, NULL, 10))
      return true;
  return false;
}

static int open_any(int folder, const char *path, int flags, va_list rest) {
  const struct topology_entry *entry = NULL;
  if (topology_owns(path, &entry))
    return open_topology_file(entry);
  if (strcmp(path, "/dev/kfd") == 0)
    return mock_machine()->gpu_count ? (kfd_fd = open_device()) : fail_with(ENOENT);
  if (is_render_node(path))
    return render_node_exists(path) ? open_device() : fail_with(ENOENT);

  bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  return LIBC(openat)(folder, path, flags, creates ? va_arg(rest, mode_t) : 0);
}

INTERPOSED int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int fd = open_any(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return fd;
}

INTERPOSED int open64(const char *path, int flags, ...) __attribute__((alias("open")));

INTERPOSED int openat(int folder, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int fd = open_any(folder, path, flags, rest);
  va_end(rest);
  return fd;
}

INTERPOSED int openat64(int folder, const char *path, int flags, ...)
    __attribute__((alias("openat")));

INTERPOSED FILE *fopen(const char *path, const char *mode) {
  const struct topology_entry *entry = NULL;
  if (!path || !topology_owns(path, &entry))
    return LIBC(fopen)(path, mode);
  int fd = open_topology_file(entry);
  return fd < 0 ? NULL : fdopen(fd, mode);
}

INTERPOSED FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));

static int describe(const struct topology_entry *entry, struct stat *status) {
  if (!entry)
    return fail_with(ENOENT);
  *status = (struct stat){.st_ino = (uintptr_t)entry,
                          .st_nlink = 1,
                          .st_mode = entry->text ? S_IFREG | 0444 : S_IFDIR | 0555,
                          .st_size = entry->text ? (off_t)strlen(entry->text) : 0};
  return 0;
}

INTERPOSED int stat(const char *path, struct stat *status) {
  if (is_render_node(path))
    return render_node_exists(path) ? LIBC(stat)("/dev/zero", status) : fail_with(ENOENT);
  const struct topology_entry *entry = NULL;
  return topology_owns(path, &entry) ? describe(entry, status) : LIBC(stat)(path, status);
}

INTERPOSED int stat64(const char *path, struct stat64 *status) {
  return stat(path, (struct stat *)status);
}

INTERPOSED int lstat(const char *path, struct stat *status) {
  const struct topology_entry *entry = NULL;
  return topology_owns(path, &entry) ? describe(entry, status) : LIBC(lstat)(path, status);
}

INTERPOSED int lstat64(const char *path, struct stat64 *status) {
  return lstat(path, (struct stat *)status);
}

INTERPOSED int access(const char *path, int mode) {
  const struct topology_entry *entry = NULL;
  if (strcmp(path, "/dev/kfd") == 0)
    return mock_machine()->gpu_count ? 0 : fail_with(ENOENT);
  if (!topology_owns(path, &entry))
    return LIBC(access)(path, mode);
  if (!entry)
    return fail_with(ENOENT);
  return mode & W_OK ? fail_with(EACCES) : 0;
}

/* Folders. An open one is a real DIR, so that calls which are not interposed stay harmless. */

enum { MAX_LISTINGS = 16 };

static struct listing {
  DIR *_Atomic handle;
  const struct topology_entry *folder, *previous;
  struct dirent current;
} listings[MAX_LISTINGS];

static struct listing *listing_of(DIR *handle) {
  for (int index = 0; index < MAX_LISTINGS; ++index)
    if (listings[index].handle == handle)
      return &listings[index];
  return NULL;
}

INTERPOSED DIR *opendir(const char *path) {
  const struct topology_entry *folder = NULL;
  if (!topology_owns(path, &folder))
    return LIBC(opendir)(path);
  if (!folder || folder->text) {
    errno = folder ? ENOTDIR : ENOENT;
    return NULL;
  }
  DIR *handle = LIBC(opendir)("/");
  if (!handle)
    return NULL;
  for (int index = 0; index < MAX_LISTINGS; ++index) {
    DIR *unused = NULL;
    if (atomic_compare_exchange_strong(&listings[index].handle, &unused, handle)) {
      listings[index].folder = folder;
      listings[index].previous = NULL;
      return handle;
    }
  }
  mock_fail("more than %d folders of the topology are open", MAX_LISTINGS);
}

INTERPOSED struct dirent *readdir(DIR *handle) {
  struct listing *listing = listing_of(handle);
  if (!listing)
    return LIBC(readdir)(handle);
  const struct topology_entry *entry = topology_next_in(listing->folder, listing->previous);
  if (!entry)
    return NULL;
  listing->previous = entry;
  listing->current = (struct dirent){.d_ino = (uintptr_t)entry,
                                     .d_reclen = sizeof(struct dirent),
                                     .d_type = entry->text ? DT_REG : DT_DIR};
  snprintf(listing->current.d_name, sizeof listing->current.d_name, "%s", basename(entry->path));
  return &listing->current;
}

INTERPOSED struct dirent64 *readdir64(DIR *handle) {
  return (struct dirent64 *)readdir(handle);
}

INTERPOSED int closedir(DIR *handle) {
  struct listing *listing = listing_of(handle);
  if (listing)
    listing->handle = NULL;
  return LIBC(closedir)(handle);
}

/* The device. */

INTERPOSED int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  if (fd < 0 || fd != kfd_fd || _IOC_TYPE(request) != AMDKFD_IOCTL_BASE)
    return LIBC(ioctl)(fd, request, argument);
  int error = serve_ioctl(_IOC_NR(request), argument);
  return error ? fail_with(error) : 0;
}

/* ROCm 5 shares its performance counters through files in /dev/shm, which a launcher that skips
 * exit handlers would leave behind. Refused this semaphore, it goes on without counters. */
INTERPOSED sem_t *sem_open(const char *name, int flags, ...) {
  if (strcmp(name, "hsakmt_semaphore") == 0) {
    errno = EACCES;
    return SEM_FAILED;
  }
  va_list arguments;
  va_start(arguments, flags);
  mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
  unsigned value = flags & O_CREAT ? va_arg(arguments, unsigned) : 0;
  va_end(arguments);
  return LIBC(sem_open)(name, flags, mode, value);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
