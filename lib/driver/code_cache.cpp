// An entry is one file: a checksum of its key and its value, and then the value.
#include "driver/code_cache.h"

#include "os/child.h"
#include "search/variable_value.h"
#include "support/write_all.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <cstdio>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

namespace bcresolve {
namespace {

constexpr llvm::StringLiteral entryPrefix = "llvmcache-bcresolve-";

/// That of an entry being written too.
bool isEntryName(StringRef name) {
  return name.consume_front(entryPrefix) &&
         name.take_while(llvm::isHexDigit).size() == Digest::length &&
         name.drop_front(Digest::length).find_first_not_of(".0123456789") == StringRef::npos;
}

struct StoredEntry {
  std::string name;
  uint64_t bytes;
  std::pair<time_t, long> lastUse;
};

/// The most recently used first.
std::vector<StoredEntry> entriesIn(int folder) {
  std::vector<StoredEntry> entries;
  const int descriptor = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR *)> stream(fdopendir(descriptor), closedir);
  if (!stream && descriptor >= 0)
    close(descriptor);
  while (const dirent *entry = stream ? readdir(stream.get()) : nullptr)
    if (struct stat status = {}; isEntryName(entry->d_name) &&
                                 fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      entries.push_back({entry->d_name,
                         static_cast<uint64_t>(status.st_size),
                         {status.st_atim.tv_sec, status.st_atim.tv_nsec}});
  llvm::sort(entries, [](const auto &a, const auto &b) { return a.lastUse > b.lastUse; });
  return entries;
}

std::string checksumOf(StringRef key, StringRef value) {
  return Digest().add(key).add(value).finish();
}

/// Whoever can write an entry chooses the code that this user's GPU runs.
bool isTrusted(const struct stat &status) {
  return (status.st_uid == geteuid() || status.st_uid == 0) &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool isTrusted(const Descriptor &file) {
  struct stat status = {};
  return fstat(file.get(), &status) == 0 && isTrusted(status);
}

/// Entries are reached through this, so that the folder cannot be swapped after the check.
Descriptor openTrusted(const std::string &folder) {
  Descriptor opened(folder.empty() ? -1 : open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  return opened.isOpen() && isTrusted(opened) ? std::move(opened) : Descriptor();
}

} // namespace

Expected<uint64_t> chooseCache(const System &system, Options &options) {
  const std::string folder = system.variable("BCRESOLVE_CACHE_DIR").value_or("");
  if (!options.cacheDir.empty()) {
    options.cacheDir = system.absolute(options.cacheDir);
  } else if (!StringRef(folder).trim().empty()) {
    const std::vector<std::string> paths = readPathVariable(system, folder).paths;
    if (paths.size() > 1)
      return fail(BCR_ERROR_INVALID_ARGUMENT,
                  compose("BCRESOLVE_CACHE_DIR is {0}, which is a list", quote(folder)),
                  "name one folder");
    options.cacheDir = paths.empty() ? "" : paths.front();
  }
  const std::string size = system.variable("BCRESOLVE_CACHE_MIB").value_or("");
  const StringRef digits = StringRef(size).trim().trim("\"'");
  if (digits.empty() || options.cacheDir.empty())
    return defaultCacheBytes;
  if (const uint64_t mebibytes = parseUnsigned(digits).value_or(0))
    return mebibytes << 20;
  return fail(BCR_ERROR_INVALID_ARGUMENT,
              compose("BCRESOLVE_CACHE_MIB is {0}, which is not a size", quote(size)),
              "unset it, or give a whole number of MiB, as in: export BCRESOLVE_CACHE_MIB=512");
}

std::string CodeCache::entryName(StringRef key) const {
  return entryPrefix.str() + Digest().add(build_.ofBuild()).add(key).finish();
}

bool CodeCache::checkFolder(Warnings &warnings) const {
  if (folder_.empty())
    return false;
  struct stat status = {};
  if (stat(folder_.c_str(), &status) != 0 &&
      (llvm::sys::fs::create_directories(folder_, true, llvm::sys::fs::owner_all) ||
       stat(folder_.c_str(), &status) != 0))
    return false;
  if (S_ISDIR(status.st_mode) && isTrusted(status))
    return true;
  const bool isFolder = S_ISDIR(status.st_mode);
  warnings.push_back(
      warning(BCR_WARNING_CACHE_REFUSED,
              compose("the cache {0} is not used, because {1}", quote(folder_),
                      isFolder ? "other users can write to it" : "it is not a folder"),
              isFolder && status.st_uid == geteuid() ? "run: chmod go-w " + shellWord(folder_)
                                                     : "name a folder of your own, or a new one"));
  return false;
}

std::optional<std::string> CodeCache::find(StringRef key) const {
  const Descriptor folder = openTrusted(folder_);
  if (!folder.isOpen())
    return std::nullopt;
  // Without O_NONBLOCK, a FIFO in an entry's place would hang the job.
  const Descriptor file(
      openat(folder.get(), entryName(key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file.isOpen() || !isTrusted(file))
    return std::nullopt;
  const std::string entry = readEnd(file, System::maxFileSize);
  const StringRef value = StringRef(entry).substr(Digest::length);
  if (!startsWith(entry, checksumOf(entryName(key), value)))
    return std::nullopt;
  return value.str();
}

void CodeCache::store(StringRef key, StringRef value) const {
  const Descriptor folder = openTrusted(folder_);
  if (!folder.isOpen())
    return;
  const std::string name = entryName(key);
  // One that a killed process leaves behind is pruned like an entry.
  const std::string temporary =
      compose("{0}.{1}.{2}", name, getpid(), Clock::now().time_since_epoch().count());
  const Descriptor file(
      openat(folder.get(), temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.isOpen())
    return;
  const std::string checksum = checksumOf(name, value);
  const std::string entry = checksum + value.str();
  if (write_all(file.get(), entry.data(), entry.size()) != 0 ||
      renameat(folder.get(), temporary.c_str(), folder.get(), name.c_str()) != 0)
    unlinkat(folder.get(), temporary.c_str(), 0);
  pruneSometimes(folder.get(), checksum, entry.size());
}

/// Pruning lists the whole folder. It is done at random, by the checksum, so that all the processes
/// together prune about once for each 64th of the limit that they write, with no count to share.
void CodeCache::pruneSometimes(int folder, StringRef checksum, size_t added) const {
  constexpr uint64_t blockSize = 4096;
  const uint64_t interval = maxBytes_ / 64 + 1;
  if (parseUnsigned(checksum.take_front(8), 16).value_or(0) % interval > added + blockSize)
    return;
  // Not LLVM's pruneCache, which also deletes the entries of a linker that shares the folder.
  const time_t expiry = time(nullptr) - time_t{30} * 24 * 60 * 60;
  // The rest is room for what is written before the next pruning.
  const uint64_t mostKept = maxBytes_ / 4 * 3;
  uint64_t total = 0;
  for (const StoredEntry &entry : entriesIn(folder)) {
    total += std::max(entry.bytes, blockSize);
    if (total > mostKept || entry.lastUse.first < expiry)
      unlinkat(folder, entry.name.c_str(), 0);
  }
}

} // namespace bcresolve
