#include "os/output_file.h"

#include "os/descriptor.h"
#include "support/write_all.h"

#include <array>
#include <climits>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// LLVM's writeToOutput and TempFile are not used because they install signal handlers.

namespace bcresolve {
namespace {

/// Returns 0 or an errno value.
int writeAndClose(int descriptor, StringRef contents) {
  const int writeError = write_all(descriptor, contents.data(), contents.size()) ? errno : 0;
  const int closeError = close(descriptor) ? errno : 0;
  return writeError ? writeError : closeError;
}

/// The N of "/dev/fd/N" or "/proc/self/fd/N", which /dev/stdout leads to.
std::optional<unsigned> descriptorNamedBy(StringRef path) {
  const bool namesOne = path.consume_front("/dev/fd/") || path.consume_front("/proc/self/fd/");
  return namesOne ? parseUnsigned(path) : std::nullopt;
}

std::string followLinks(std::string path) {
  constexpr int maxLinks = 40;
  std::array<char, PATH_MAX> target{};
  for (int hop = 0; hop < maxLinks && !descriptorNamedBy(path); ++hop) {
    const ssize_t size = readlink(path.c_str(), target.data(), target.size());
    if (size <= 0)
      break;
    // A relative link starts from the folder that holds it.
    path.erase(target[0] == '/' ? 0 : path.rfind('/') + 1);
    path.append(target.data(), size);
  }
  return path;
}

/// Gives `file` the old one's attribute `name`, or none if that has none.
bool copyAttribute(const std::string &old, int file, const char *name) {
  const auto valueFrom = [](auto read) {
    std::string value(XATTR_SIZE_MAX, '\0');
    value.resize(std::max<ssize_t>(read(value.data(), value.size()), 0));
    return value;
  };
  const std::string wanted =
      valueFrom([&](char *value, size_t size) { return getxattr(old.c_str(), name, value, size); });
  if (wanted ==
      valueFrom([&](char *value, size_t size) { return fgetxattr(file, name, value, size); }))
    return true;
  return (wanted.empty() ? fremovexattr(file, name)
                         : fsetxattr(file, name, wanted.data(), wanted.size(), 0)) == 0;
}

/// Gives `file` all that decides who may read the old one. False if this user cannot.
bool copyAccess(const std::string &old, const struct stat &status, int file) {
  struct stat own = {};
  if (fstat(file, &own) != 0 || ((own.st_uid != status.st_uid || own.st_gid != status.st_gid) &&
                                 fchown(file, status.st_uid, status.st_gid) != 0))
    return false;
  for (const char *name : {"system.posix_acl_access", "system.nfs4_acl", "security.selinux"})
    if (!copyAttribute(old, file, name))
      return false;
  constexpr mode_t permissions = 0777;
  // Some file systems have one mode for all files, and refuse to change it.
  return fchmod(file, status.st_mode & permissions) == 0 || own.st_mode == status.st_mode;
}

/// For a file whose owner a new one could not have. Room is taken first, so that a full disk leaves
/// the old contents.
int overwriteFile(const std::string &path, StringRef contents, const struct stat &old) {
  // Its other names are not the output.
  if (old.st_nlink > 1)
    return EPERM;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file.isOpen())
    return errno;
  const auto size = static_cast<off_t>(contents.size());
  if (fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
      (errno == ENOSPC || errno == EDQUOT))
    return errno;
  const bool isWritten = write_all(file.get(), contents.data(), contents.size()) == 0 &&
                         ftruncate(file.get(), size) == 0;
  return isWritten ? 0 : errno;
}

int replaceFile(const std::string &path, StringRef contents, const struct stat *old, mode_t mode) {
  std::string temporary;
  int descriptor = -1;
  for (unsigned attempt = 0; descriptor < 0; ++attempt) {
    temporary = compose("{0}.bcresolve-{1}-{2}.tmp", path.substr(0, path.rfind('/') + 1), getpid(),
                        attempt);
    // Whoever opened it before it has the old file's permissions could go on reading it.
    descriptor =
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : mode);
    if (descriptor < 0 && errno != EEXIST)
      return errno;
  }
  int error = write_all(descriptor, contents.data(), contents.size()) ? errno : 0;
  const bool canStandIn = error || !old || copyAccess(path, *old, descriptor);
  if (close(descriptor) != 0 && !error)
    error = errno;
  if (!error && canStandIn && rename(temporary.c_str(), path.c_str()) != 0)
    error = errno;
  if (error || !canStandIn)
    unlink(temporary.c_str());
  return error || canStandIn ? error : overwriteFile(path, contents, *old);
}

int writeFile(const std::string &path, StringRef contents, mode_t mode) {
  const std::string destination = followLinks(path);
  // If that is a file, replacing or reopening it would lose what others write to the same stream.
  if (const auto descriptor = descriptorNamedBy(destination))
    return write_all(static_cast<int>(*descriptor), contents.data(), contents.size()) ? errno : 0;
  struct stat old = {};
  if (stat(path.c_str(), &old) != 0)
    return errno == ENOENT ? replaceFile(destination, contents, nullptr, mode) : errno;
  if (S_ISREG(old.st_mode) && old.st_nlink > 0)
    return replaceFile(destination, contents, &old, mode);
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  return descriptor < 0 ? errno : writeAndClose(descriptor, contents);
}

const char *adviceFor(int error) {
  switch (error) {
  case ENOENT:
  case ENOTDIR:
    return "create its folder first, or name another path";
  case EISDIR:
    return "name a file, not a folder";
  case ENOSPC:
  case EDQUOT:
  case EFBIG:
    return "free some space, or write to another disk";
  case EPERM:
    return "remove the file first, or name another";
  default:
    return "name a file in a folder that you may write to";
  }
}

} // namespace

Error writeFileAtomically(StringRef path, StringRef contents, mode_t mode) {
  const int error = writeFile(path.str(), contents, mode);
  if (!error)
    return Error::success();
  return fail(BCR_ERROR_IO,
              compose("cannot write {0}: {1}", quote(path), std::generic_category().message(error)),
              adviceFor(error));
}

} // namespace bcresolve
