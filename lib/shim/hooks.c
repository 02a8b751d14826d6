/* The libc functions that take a path. Each calls the real one, and calls it again with a
 * substitute only if a read of one of ROCm's paths failed as not found. */
#include "shim/listing.h"
#include "shim/paths.h"
#include "shim/real.h"
#include "shim/redirect.h"

#include <errno.h>
#include <fcntl.h>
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
#define FORWARD(name, failure, at, only_reads, ...)                                                \
  __typeof__(&(name)) real = REAL(name);                                                           \
  if (!real) {                                                                                     \
    errno = ENOSYS;                                                                                \
    return failure;                                                                                \
  }                                                                                                \
  const int entry_errno = errno;                                                                   \
  __auto_type result = real(__VA_ARGS__);                                                          \
  if (result != (failure) || errno != ENOENT || !may_be_rocm_path(path) || !(only_reads))          \
    return result;                                                                                 \
  char *substitute = find_substitute(#name, at, path);                                             \
  if (substitute) {                                                                                \
    path = substitute;                                                                             \
    result = real(__VA_ARGS__);                                                                    \
    free(substitute);                                                                              \
  }                                                                                                \
  errno = result == (failure) ? ENOENT : entry_errno;                                              \
  return result

/* ---- Opening --------------------------------------------------------------------------------- */

/* Not O_PATH: that is how `cp` holds the folder that it is about to write to. */
static bool flags_only_read(int flags) {
  return (flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC | O_PATH));
}

static bool mode_only_reads(const char *mode) {
  return mode[0] == 'r' && !memchr(mode, '+', strcspn(mode, ","));
}

#define READ_CREATION_MODE(mode, flags)                                                            \
  va_list rest;                                                                                    \
  va_start(rest, flags);                                                                           \
  const mode_t mode =                                                                              \
      ((flags) & O_CREAT) || ((flags) & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;        \
  va_end(rest)

HOOK int open(const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  FORWARD(open, -1, AT_FDCWD, flags_only_read(flags), path, flags, mode);
}

HOOK int open64(const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  FORWARD(open64, -1, AT_FDCWD, flags_only_read(flags), path, flags, mode);
}

HOOK int openat(int at, const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  FORWARD(openat, -1, at, flags_only_read(flags), at, path, flags, mode);
}

HOOK int openat64(int at, const char *path, int flags, ...) {
  READ_CREATION_MODE(mode, flags);
  FORWARD(openat64, -1, at, flags_only_read(flags), at, path, flags, mode);
}

/* What _FORTIFY_SOURCE turns the four above into. */

HOOK int __open_2(const char *path, int flags) {
  FORWARD(__open_2, -1, AT_FDCWD, flags_only_read(flags), path, flags);
}

HOOK int __open64_2(const char *path, int flags) {
  FORWARD(__open64_2, -1, AT_FDCWD, flags_only_read(flags), path, flags);
}

HOOK int __openat_2(int at, const char *path, int flags) {
  FORWARD(__openat_2, -1, at, flags_only_read(flags), at, path, flags);
}

HOOK int __openat64_2(int at, const char *path, int flags) {
  FORWARD(__openat64_2, -1, at, flags_only_read(flags), at, path, flags);
}

HOOK FILE *fopen(const char *path, const char *mode) {
  FORWARD(fopen, NULL, AT_FDCWD, mode_only_reads(mode), path, mode);
}

HOOK FILE *fopen64(const char *path, const char *mode) {
  FORWARD(fopen64, NULL, AT_FDCWD, mode_only_reads(mode), path, mode);
}

static DIR *open_folder(const char *path) {
  FORWARD(opendir, NULL, AT_FDCWD, true, path);
}

HOOK DIR *opendir(const char *path) {
  DIR *stream = open_folder(path);
  if (stream)
    complete_listing(stream, path);
  return stream;
}

/* ---- Status ---------------------------------------------------------------------------------- */

HOOK int stat(const char *path, struct stat *status) {
  FORWARD(stat, -1, AT_FDCWD, true, path, status);
}

HOOK int stat64(const char *path, struct stat64 *status) {
  FORWARD(stat64, -1, AT_FDCWD, true, path, status);
}

HOOK int lstat(const char *path, struct stat *status) {
  FORWARD(lstat, -1, AT_FDCWD, true, path, status);
}

HOOK int lstat64(const char *path, struct stat64 *status) {
  FORWARD(lstat64, -1, AT_FDCWD, true, path, status);
}

HOOK int fstatat(int at, const char *path, struct stat *status, int flags) {
  FORWARD(fstatat, -1, at, true, at, path, status, flags);
}

HOOK int fstatat64(int at, const char *path, struct stat64 *status, int flags) {
  FORWARD(fstatat64, -1, at, true, at, path, status, flags);
}

HOOK int statx(int at, const char *path, int flags, unsigned mask, struct statx *status) {
  FORWARD(statx, -1, at, true, at, path, flags, mask, status);
}

/* What a program built on glibc before 2.33, as most Python wheels are, calls instead. */

HOOK int __xstat(int version, const char *path, struct stat *status) {
  FORWARD(__xstat, -1, AT_FDCWD, true, version, path, status);
}

HOOK int __xstat64(int version, const char *path, struct stat64 *status) {
  FORWARD(__xstat64, -1, AT_FDCWD, true, version, path, status);
}

HOOK int __lxstat(int version, const char *path, struct stat *status) {
  FORWARD(__lxstat, -1, AT_FDCWD, true, version, path, status);
}

HOOK int __lxstat64(int version, const char *path, struct stat64 *status) {
  FORWARD(__lxstat64, -1, AT_FDCWD, true, version, path, status);
}

HOOK int __fxstatat(int version, int at, const char *path, struct stat *status, int flags) {
  FORWARD(__fxstatat, -1, at, true, version, at, path, status, flags);
}

HOOK int __fxstatat64(int version, int at, const char *path, struct stat64 *status, int flags) {
  FORWARD(__fxstatat64, -1, at, true, version, at, path, status, flags);
}

HOOK int access(const char *path, int mode) {
  FORWARD(access, -1, AT_FDCWD, !(mode & W_OK), path, mode);
}

HOOK int eaccess(const char *path, int mode) {
  FORWARD(eaccess, -1, AT_FDCWD, !(mode & W_OK), path, mode);
}

HOOK int euidaccess(const char *path, int mode) {
  FORWARD(euidaccess, -1, AT_FDCWD, !(mode & W_OK), path, mode);
}

HOOK int faccessat(int at, const char *path, int mode, int flags) {
  FORWARD(faccessat, -1, at, !(mode & W_OK), at, path, mode, flags);
}

HOOK char *realpath(const char *path, char *resolved) {
  FORWARD(realpath, NULL, AT_FDCWD, true, path, resolved);
}

HOOK char *__realpath_chk(const char *path, char *resolved, size_t size) {
  FORWARD(__realpath_chk, NULL, AT_FDCWD, true, path, resolved, size);
}

HOOK char *canonicalize_file_name(const char *path) {
  FORWARD(canonicalize_file_name, NULL, AT_FDCWD, true, path);
}

/* ---- Starting the linker --------------------------------------------------------------------- */

HOOK int execv(const char *path, char *const arguments[]) {
  FORWARD(execv, -1, AT_FDCWD, true, path, arguments);
}

HOOK int execve(const char *path, char *const arguments[], char *const variables[]) {
  FORWARD(execve, -1, AT_FDCWD, true, path, arguments, variables);
}

HOOK int execvp(const char *path, char *const arguments[]) {
  FORWARD(execvp, -1, AT_FDCWD, true, path, arguments);
}

HOOK int execvpe(const char *path, char *const arguments[], char *const variables[]) {
  FORWARD(execvpe, -1, AT_FDCWD, true, path, arguments, variables);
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
  char *substitute = find_substitute(name, AT_FDCWD, path);
  const bool started =
      substitute && real(child, substitute, actions, attributes, arguments, variables) == 0;
  free(substitute);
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
