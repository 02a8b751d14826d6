/* The libc functions that take a path. Each calls the real one, and calls it again with a
 * substitute only if a read of one of ROCm's paths failed as not found, or opened a library
 * that the program cannot read. */
#include "shim/listing.h"
#include "shim/paths.h"
#include "shim/real.h"
#include "shim/redirect.h"
#include "shim/translation.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The names, and the reserved names of their parameters in its headers, are glibc's.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

/* The body of a hook whose parameter `path` is relative to the folder `at`. `failure` is the
 * function's result on failure, and the remaining arguments are its own. */
#define FORWARD(name, failure, at, purpose, ...)                                                   \
  __typeof__(&(name)) real = REAL(name);                                                           \
  if (!real) {                                                                                     \
    errno = ENOSYS;                                                                                \
    return failure;                                                                                \
  }                                                                                                \
  const int entry_errno = errno;                                                                   \
  __auto_type result = real(__VA_ARGS__);                                                          \
  if (result != (failure) || errno != ENOENT || !may_be_rocm_path(path))                           \
    return result;                                                                                 \
  char *substitute = find_substitute(#name, at, path, purpose);                                    \
  if (substitute) {                                                                                \
    path = substitute;                                                                             \
    result = real(__VA_ARGS__);                                                                    \
    release_substitute(substitute);                                                                \
  }                                                                                                \
  errno = result == (failure) ? ENOENT : entry_errno;                                              \
  return result

/* ---- Opening --------------------------------------------------------------------------------- */

/* Not O_PATH: that is how `cp` holds the folder that it is about to write to. */
static enum purpose purpose_of_flags(int flags) {
  const bool only_reads =
      (flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC | O_PATH));
  return only_reads ? TO_OPEN : TO_WRITE;
}

static enum purpose purpose_of_mode(const char *mode) {
  return mode[0] == 'r' && !memchr(mode, '+', strcspn(mode, ",")) ? TO_OPEN : TO_WRITE;
}

static enum purpose purpose_of_access(int mode) {
  return mode & W_OK ? TO_CHECK_WRITING : TO_LOOK;
}

/* `descriptor`, or in its place one for a copy of the library that the program's LLVM can read. */
static int readable_version(int descriptor, const char *path, int flags) {
  if (descriptor < 0 || !may_be_rocm_path(path) || purpose_of_flags(flags) != TO_OPEN)
    return descriptor;
  char *translation = find_translation(descriptor, path);
  if (!translation)
    return descriptor;
  const int entry_errno = errno;
  const int copy = REAL(open)(translation, flags);
  if (copy >= 0) {
    dup3(copy, descriptor, flags & O_CLOEXEC);
    close(copy);
  }
  free(translation);
  errno = entry_errno;
  return descriptor;
}

#define READ_CREATION_MODE(mode, flags)                                                            \
  va_list rest;                                                                                    \
  va_start(rest, flags);                                                                           \
  const mode_t mode =                                                                              \
      ((flags) & O_CREAT) || ((flags) & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;        \
  va_end(rest)

static int open_file(const char *path, int flags, mode_t mode) {
  FORWARD(open, -1, AT_FDCWD, purpose_of_flags(flags), path, flags, mode);
}

static int open_large_file(const char *path, int flags, mode_t mode) {
  FORWARD(open64, -1, AT_FDCWD, purpose_of_flags(flags), path, flags, mode);
}

/* LLVM opens files with these two and their fortified forms. */

HOOK int open(const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  return readable_version(open_file(path, flags, mode), path, flags);
}

HOOK int open64(const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  return readable_version(open_large_file(path, flags, mode), path, flags);
}

HOOK int openat(int at, const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  FORWARD(openat, -1, at, purpose_of_flags(flags), at, path, flags, mode);
}

HOOK int openat64(int at, const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  FORWARD(openat64, -1, at, purpose_of_flags(flags), at, path, flags, mode);
}

/* What _FORTIFY_SOURCE turns the four above into. */

HOOK int __open_2(const char *path, int flags);
HOOK int __open64_2(const char *path, int flags);

static int open_checked(const char *path, int flags) {
  FORWARD(__open_2, -1, AT_FDCWD, purpose_of_flags(flags), path, flags);
}

static int open_large_checked(const char *path, int flags) {
  FORWARD(__open64_2, -1, AT_FDCWD, purpose_of_flags(flags), path, flags);
}

HOOK int __open_2(const char *path, int flags) {
  return readable_version(open_checked(path, flags), path, flags);
}

HOOK int __open64_2(const char *path, int flags) {
  return readable_version(open_large_checked(path, flags), path, flags);
}

HOOK int __openat_2(int at, const char *path, int flags) {
  FORWARD(__openat_2, -1, at, purpose_of_flags(flags), at, path, flags);
}

HOOK int __openat64_2(int at, const char *path, int flags) {
  FORWARD(__openat64_2, -1, at, purpose_of_flags(flags), at, path, flags);
}

HOOK FILE *fopen(const char *path, const char *mode) {
  FORWARD(fopen, NULL, AT_FDCWD, purpose_of_mode(mode), path, mode);
}

HOOK FILE *fopen64(const char *path, const char *mode) {
  FORWARD(fopen64, NULL, AT_FDCWD, purpose_of_mode(mode), path, mode);
}

static DIR *open_folder(const char *path) {
  FORWARD(opendir, NULL, AT_FDCWD, TO_OPEN, path);
}

HOOK DIR *opendir(const char *path) {
  DIR *stream = open_folder(path);
  if (stream)
    complete_listing(stream, path);
  return stream;
}

HOOK DIR *fdopendir(int descriptor) {
  DIR *stream = REAL(fdopendir)(descriptor);
  if (stream)
    complete_listing(stream, NULL);
  return stream;
}

/* ---- Status ---------------------------------------------------------------------------------- */

HOOK int stat(const char *path, struct stat *status) {
  FORWARD(stat, -1, AT_FDCWD, TO_STAT, path, status);
}

HOOK int stat64(const char *path, struct stat64 *status) {
  FORWARD(stat64, -1, AT_FDCWD, TO_STAT, path, status);
}

HOOK int lstat(const char *path, struct stat *status) {
  FORWARD(lstat, -1, AT_FDCWD, TO_STAT, path, status);
}

HOOK int lstat64(const char *path, struct stat64 *status) {
  FORWARD(lstat64, -1, AT_FDCWD, TO_STAT, path, status);
}

HOOK int fstatat(int at, const char *path, struct stat *status, int flags) {
  FORWARD(fstatat, -1, at, TO_STAT, at, path, status, flags);
}

HOOK int fstatat64(int at, const char *path, struct stat64 *status, int flags) {
  FORWARD(fstatat64, -1, at, TO_STAT, at, path, status, flags);
}

HOOK int statx(int at, const char *path, int flags, unsigned mask, struct statx *status) {
  FORWARD(statx, -1, at, TO_STAT, at, path, flags, mask, status);
}

/* What a program built on glibc before 2.33, as most Python wheels are, calls instead. */

HOOK int __xstat(int version, const char *path, struct stat *status) {
  FORWARD(__xstat, -1, AT_FDCWD, TO_STAT, version, path, status);
}

HOOK int __xstat64(int version, const char *path, struct stat64 *status) {
  FORWARD(__xstat64, -1, AT_FDCWD, TO_STAT, version, path, status);
}

HOOK int __lxstat(int version, const char *path, struct stat *status) {
  FORWARD(__lxstat, -1, AT_FDCWD, TO_STAT, version, path, status);
}

HOOK int __lxstat64(int version, const char *path, struct stat64 *status) {
  FORWARD(__lxstat64, -1, AT_FDCWD, TO_STAT, version, path, status);
}

HOOK int __fxstatat(int version, int at, const char *path, struct stat *status, int flags) {
  FORWARD(__fxstatat, -1, at, TO_STAT, version, at, path, status, flags);
}

HOOK int __fxstatat64(int version, int at, const char *path, struct stat64 *status, int flags) {
  FORWARD(__fxstatat64, -1, at, TO_STAT, version, at, path, status, flags);
}

HOOK int access(const char *path, int mode) {
  FORWARD(access, -1, AT_FDCWD, purpose_of_access(mode), path, mode);
}

HOOK int eaccess(const char *path, int mode) {
  FORWARD(eaccess, -1, AT_FDCWD, purpose_of_access(mode), path, mode);
}

HOOK int euidaccess(const char *path, int mode) {
  FORWARD(euidaccess, -1, AT_FDCWD, purpose_of_access(mode), path, mode);
}

HOOK int faccessat(int at, const char *path, int mode, int flags) {
  FORWARD(faccessat, -1, at, purpose_of_access(mode), at, path, mode, flags);
}

/* `result` is the real function's. `resolved` is NULL, or has room for PATH_MAX bytes. */
static char *resolve(const char *path, char *resolved, int entry_errno, char *result) {
  char *name =
      !result && errno == ENOENT && may_be_rocm_path(path) ? find_resolved_name(path) : NULL;
  if (!name)
    return result;
  errno = entry_errno;
  if (!resolved)
    return name;
  snprintf(resolved, PATH_MAX, "%s", name);
  free(name);
  return resolved;
}

HOOK char *realpath(const char *path, char *resolved) {
  const int entry_errno = errno;
  return resolve(path, resolved, entry_errno, REAL(realpath)(path, resolved));
}

HOOK char *__realpath_chk(const char *path, char *resolved, size_t size) {
  const int entry_errno = errno;
  return resolve(path, resolved, entry_errno, REAL(__realpath_chk)(path, resolved, size));
}

HOOK char *canonicalize_file_name(const char *path) {
  const int entry_errno = errno;
  return resolve(path, NULL, entry_errno, REAL(canonicalize_file_name)(path));
}

/* ---- Starting the linker --------------------------------------------------------------------- */

HOOK int execv(const char *path, char *const arguments[]) {
  FORWARD(execv, -1, AT_FDCWD, TO_START, path, arguments);
}

HOOK int execve(const char *path, char *const arguments[], char *const variables[]) {
  FORWARD(execve, -1, AT_FDCWD, TO_START, path, arguments, variables);
}

HOOK int execvp(const char *path, char *const arguments[]) {
  FORWARD(execvp, -1, AT_FDCWD, TO_START, path, arguments);
}

HOOK int execvpe(const char *path, char *const arguments[], char *const variables[]) {
  FORWARD(execvpe, -1, AT_FDCWD, TO_START, path, arguments, variables);
}

/* Unlike the others, these two return the error's number. */
static int spawn(__typeof__(&posix_spawn) real, const char *name, pid_t *child, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const arguments[], char *const variables[]) {
  if (!real)
    return ENOSYS;
  const int entry_errno = errno;
  const int error = real(child, path, actions, attributes, arguments, variables);
  if (error != ENOENT || !may_be_rocm_path(path))
    return error;
  char *substitute = find_substitute(name, AT_FDCWD, path, TO_START);
  const bool started =
      substitute && real(child, substitute, actions, attributes, arguments, variables) == 0;
  release_substitute(substitute);
  errno = started ? entry_errno : ENOENT;
  return started ? 0 : error;
}

HOOK int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *attributes, char *const arguments[],
                     char *const variables[]) {
  return spawn(REAL(posix_spawn), __func__, child, path, actions, attributes, arguments, variables);
}

HOOK int posix_spawnp(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const arguments[],
                      char *const variables[]) {
  return spawn(REAL(posix_spawnp), __func__, child, path, actions, attributes, arguments,
               variables);
}

// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
