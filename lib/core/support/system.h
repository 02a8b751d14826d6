// The file system and the environment, handed in so that a caller or a test can replace them.
#pragma once

#include "support/diagnostic.h"

#include <llvm/Support/ErrorOr.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace bcresolve {

using Environment = std::map<std::string, std::string, std::less<>>;

/// Reads a null-terminated list of NAME=VALUE.
Environment parseEnvironment(const char *const *entries);

/// A copy of the process's environment; empty in a set-user-ID program, as with secure_getenv.
Environment processEnvironment();

/// Changes when a file is replaced or rewritten.
struct FileStamp {
  uint64_t device = 0, inode = 0, size = 0;
  /// `cp -p` and reproducible builds put the first back, but nothing can set the second.
  int64_t modified = 0, statusChanged = 0;

  bool operator==(const FileStamp &other) const {
    return device == other.device && inode == other.inode && size == other.size &&
           modified == other.modified && statusChanged == other.statusChanged;
  }
  bool operator!=(const FileStamp &other) const { return !(*this == other); }
};

/// What a search takes from its process. A worker is given its host's.
struct ProcessPlace {
  std::string workingDirectory;
  /// The absolute paths that the program was started by.
  std::vector<std::string> programPaths;

  static ProcessPlace ofThisProcess();
};

/// Immutable, and safe to share between threads.
class System {
public:
  /// An empty `sysroot` means BCRESOLVE_SYSROOT, if that is set.
  explicit System(Environment environment, StringRef sysroot = {},
                  ProcessPlace place = ProcessPlace::ofThisProcess());

  /// A system whose only files are `files` (absolute path, contents), which are copied.
  static System inMemory(Environment environment,
                         ArrayRef<std::pair<std::string, StringRef>> files);

  bool isInMemory() const { return isInMemory_; }

  const Environment &environment() const { return environment_; }
  const ProcessPlace &place() const { return place_; }
  std::optional<std::string> variable(StringRef name) const;
  /// One path, without the white space and quotes that env files leave; empty if it is unset.
  std::string pathVariable(StringRef name) const;

  const std::string &sysroot() const { return sysroot_; }
  /// A place that this library knows by heart, such as "/opt/rocm", below the sysroot.
  std::string builtIn(StringRef path) const { return sysroot_ + path.str(); }

  /// With a leading "~", "~user" or "$HOME" replaced, as a shell does not after "=" or in quotes.
  /// A path that exists as it stands is not changed.
  std::string expandHome(StringRef path) const;
  /// After that, absolute and without "." or a final slash. ".." is resolved only if the path
  /// exists.
  std::string absolute(StringRef path) const;
  /// `path` with every link resolved; `path` itself if that fails.
  std::string realPath(StringRef path) const;

  bool exists(StringRef path) const;
  bool isDirectory(StringRef path) const;
  bool isExecutable(StringRef path) const;
  std::optional<FileStamp> stamp(StringRef path) const;

  /// Why `path` is not a regular file with contents, in words; nothing if it is one.
  std::optional<std::string> fileProblem(StringRef path) const;

  /// Fails with `tooManyEntries` past the limit.
  llvm::ErrorOr<std::vector<std::string>> list(StringRef directory) const;

  /// Copies a regular file into memory: a mapping would crash if the file were then cut short.
  /// The error is the reason alone, for the caller to put in context.
  Expected<std::unique_ptr<llvm::MemoryBuffer>> read(StringRef path) const;
  /// A small text file, from sysfs too; nothing if it cannot be read or is too large.
  std::optional<std::string> readText(StringRef path) const;

  /// The absolute folders on PATH. Relative ones would search the working directory.
  std::vector<std::string> programFolders() const;

  static constexpr uint64_t maxFileSize = uint64_t{1} << 30;
  static constexpr uint64_t maxTextSize = uint64_t{64} << 20;
  static constexpr size_t maxFolderEntries = 500000;
  static constexpr std::errc tooManyEntries = std::errc::value_too_large;

private:
  Environment environment_;
  ProcessPlace place_;
  std::shared_ptr<llvm::vfs::FileSystem> files_;
  std::string sysroot_;
  bool isInMemory_ = false;
};

/// Whether the process is short of memory or descriptors, so that the file is not to blame.
bool isShortage(std::error_code error);
inline constexpr const char *shortageAdvice =
    "free some memory, or raise the limits that `ulimit -a` shows";

std::string joinPath(StringRef directory, StringRef name);
/// "/" is its own parent.
std::string parentPath(StringRef path);
StringRef fileName(StringRef path);
/// Whether `path` is `directory` or lies below it, going by the text alone.
bool isWithin(StringRef path, StringRef directory);

} // namespace bcresolve
