#include "os/private_folder.h"

#include "os/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <climits>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace bcresolve {
namespace {

std::vector<std::string> candidateFolders(const System &system) {
  std::vector<std::string> folders;
  const auto add = [&](const char *variable, const std::string &below) {
    const std::string base = system.pathVariable(variable);
    if (startsWith(base, "/"))
      folders.push_back(joinPath(base, below));
  };
  const std::string sharedName = compose("bcresolve-{0}", geteuid());
  add("XDG_CACHE_HOME", "bcresolve");
  add("HOME", ".cache/bcresolve");
  add("TMPDIR", sharedName);
  folders.push_back("/tmp/" + sharedName);
  return folders;
}

/// Whoever can write here can change the user's kernels, so the folder must be the user's alone.
bool makePrivateFolder(const std::string &path) {
  mkdir(path.c_str(), S_IRWXU);
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

constexpr size_t hashDigits = 16;

std::string hashOf(const FolderContents &contents) {
  std::string identity;
  for (const auto *entries : {&contents.files, &contents.links})
    for (const auto &[name, value] : *entries)
      identity.append(name).append(1, '\0').append(value).append(1, '\0');
  return compose("{0:x-16}", llvm::xxh3_64bits(identity));
}

/// Of a link itself. Nothing if there is no such entry.
std::optional<struct stat> statusOf(const std::string &path) {
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::vector<std::string> namesIn(const System &system, const std::string &folder) {
  auto names = system.list(folder);
  return names ? std::move(*names) : std::vector<std::string>();
}

std::optional<std::string> targetOf(const std::string &link) {
  std::array<char, PATH_MAX> text;
  const ssize_t size = readlink(link.c_str(), text.data(), text.size());
  return size > 0 ? std::optional(std::string(text.data(), size)) : std::nullopt;
}

std::optional<std::string> bytesOf(const System &system, const std::string &path) {
  const auto status = statusOf(path);
  if (!status || !S_ISREG(status->st_mode) ||
      static_cast<uint64_t>(status->st_size) > System::maxTextSize)
    return std::nullopt;
  const auto buffer = llvm::expectedToOptional(system.read(path));
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

/// Adds what is below `folder`/`prefix` to `found`. False at the first entry that we cannot have
/// made.
bool readBack(const System &system, const std::string &folder, const std::string &prefix,
              FolderContents &found) {
  const std::vector<std::string> entries = namesIn(system, joinPath(folder, prefix));
  return !entries.empty() && llvm::all_of(entries, [&](const std::string &entry) {
    const std::string name = prefix + entry;
    const std::string path = joinPath(folder, name);
    if (const auto target = targetOf(path))
      return found.links.emplace(name, *target).second;
    if (system.isDirectory(path))
      return readBack(system, folder, name + "/", found);
    const auto bytes = endsWith(name, ".bc") ? bytesOf(system, path) : std::nullopt;
    return bytes && found.files.emplace(name, *bytes).second;
  });
}

/// A folder's name is the hash of what we put there, so it proves that nothing is another's.
void removeIfUntouched(const System &system, const std::string &folder) {
  FolderContents found;
  if (!readBack(system, folder, "", found) || !startsWith(fileName(folder), hashOf(found)))
    return;
  for (const auto *entries : {&found.files, &found.links})
    for (const auto &entry : *entries) {
      std::string path = joinPath(folder, entry.first);
      unlink(path.c_str());
      do
        path = parentPath(path);
      while (isWithin(path, folder) && rmdir(path.c_str()) == 0);
    }
}

bool isOlderThan(time_t moment, std::chrono::hours age) {
  return std::chrono::system_clock::from_time_t(moment) < std::chrono::system_clock::now() - age;
}

/// A compiler that was given the path reads it without us, which only the times of access show.
bool isUnused(const System &system, const std::string &folder) {
  const auto status = statusOf(folder);
  return status && S_ISDIR(status->st_mode) && isOlderThan(status->st_mtime, unusedLifetime) &&
         llvm::all_of(namesIn(system, folder), [&](const std::string &name) {
           const auto entry = statusOf(joinPath(folder, name));
           return !entry ||
                  (S_ISDIR(entry->st_mode) ? isUnused(system, joinPath(folder, name))
                                           : isOlderThan(entry->st_atime, unusedLifetime));
         });
}

/// Marks `folder` as used, and then prunes the others; for a folder that is not new, once a day.
void noteUse(const System &system, const std::string &folder, bool isNew) {
  const auto status = statusOf(folder);
  if (!isNew && status && !isOlderThan(status->st_mtime, std::chrono::hours(24)))
    return;
  utimensat(AT_FDCWD, folder.c_str(), nullptr, 0);
  const std::string base = parentPath(folder);
  for (const std::string &name : namesIn(system, base))
    if (StringRef(name).take_while(llvm::isHexDigit).size() == hashDigits &&
        isUnused(system, joinPath(base, name)))
      removeIfUntouched(system, joinPath(base, name));
}

/// What `folder` lacks of `contents`. Nothing if someone has changed one of its entries, or added a
/// library that a compiler would take for the install's.
std::optional<FolderContents> lackingIn(const System &system, const std::string &folder,
                                        const FolderContents &contents) {
  for (const std::string &name : namesIn(system, folder))
    if (endsWith(name, ".bc") && !contents.files.count(name) && !contents.links.count(name))
      return std::nullopt;
  FolderContents lacking;
  // Whether it is there is asked first, since another process may be filling the folder.
  for (const auto &file : contents.files) {
    const std::string path = joinPath(folder, file.first);
    if (!statusOf(path))
      lacking.files.insert(file);
    else if (bytesOf(system, path) != file.second)
      return std::nullopt;
  }
  for (const auto &link : contents.links) {
    const std::string path = joinPath(folder, link.first);
    // Through a link in a folder's place, we would write somewhere else.
    for (std::string above = parentPath(path); above != folder; above = parentPath(above))
      if (const auto status = statusOf(above); status && !S_ISDIR(status->st_mode))
        return std::nullopt;
    if (!statusOf(path))
      lacking.links.insert(link);
    else if (targetOf(path) != link.second)
      return std::nullopt;
  }
  return lacking;
}

Error fill(const std::string &folder, const FolderContents &contents) {
  for (const auto &[name, bytes] : contents.files)
    if (Error error = writeFileAtomically(joinPath(folder, name), bytes, S_IRUSR | S_IWUSR))
      return error;
  for (const auto &[name, target] : contents.links) {
    const std::string path = joinPath(folder, name);
    std::error_code error;
    if (StringRef(name).contains('/'))
      error = llvm::sys::fs::create_directories(parentPath(path), true, llvm::sys::fs::owner_all);
    if (!error)
      error = llvm::sys::fs::create_link(target, path);
    // The folder's name determines the target, so a link that another process has just made is
    // right.
    if (error && error != std::errc::file_exists)
      return fail(BCR_ERROR_IO, compose("cannot make {0}: {1}", path, error.message()), "");
  }
  return Error::success();
}

Expected<std::string> storeBelow(const System &system, const std::string &base,
                                 const FolderContents &contents) {
  mkdir(parentPath(base).c_str(), S_IRWXU);
  const bool isOurs = makePrivateFolder(base);
  const std::string first = joinPath(base, hashOf(contents));
  constexpr unsigned mostCopies = 100;
  for (unsigned copy = 0; isOurs && copy < mostCopies; ++copy) {
    std::string folder = copy == 0 ? first : compose("{0}-{1}", first, copy);
    const bool isNew = !statusOf(folder);
    const auto lacking =
        makePrivateFolder(folder) ? lackingIn(system, folder, contents) : std::nullopt;
    if (!lacking)
      continue;
    noteUse(system, folder, isNew);
    if (Error error = fill(folder, *lacking))
      return error;
    return folder;
  }
  return fail(BCR_ERROR_IO, base + ": cannot be made, or is not yours alone", "");
}

} // namespace

Expected<std::string> storePrivately(const System &system, const FolderContents &contents) {
  std::vector<Note> tried;
  for (const std::string &base : candidateFolders(system)) {
    Expected<std::string> folder = storeBelow(system, base, contents);
    if (folder)
      return folder;
    tried.push_back({"tried", takeDiagnostic(folder.takeError()).message});
  }
  return fail(BCR_ERROR_IO, "there is nowhere to generate the files that the install lacks",
              "set XDG_CACHE_HOME to a folder that you may write to", std::move(tried));
}

} // namespace bcresolve
