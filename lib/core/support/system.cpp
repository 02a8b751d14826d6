#include "support/system.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

namespace bcresolve {

Environment parseEnvironment(const char *const *entries) {
  Environment environment;
  for (; entries && *entries; ++entries) {
    const auto [name, value] = StringRef(*entries).split('=');
    environment.emplace(name.str(), value.str());
  }
  return environment;
}

Environment processEnvironment() {
  return parseEnvironment(getauxval(AT_SECURE) ? nullptr : environ);
}

namespace {

using PathText = std::array<char, PATH_MAX>;

PathText anchored(const char *path) {
  PathText text = {};
  if (!path || !std::strchr(path, '/') || getauxval(AT_SECURE))
    return text;
  if (path[0] != '/' && !getcwd(text.data(), text.size()))
    return {};
  const size_t length = std::strlen(text.data());
  std::snprintf(&text[length], text.size() - length, "%s%s", length > 0 ? "/" : "", path);
  return text;
}

/// For a script, its interpreter and the script itself. Made at load, because the program may
/// change its directory or its title; and with no destructor, because a thread may still link at
/// exit.
const PathText startPaths[] = {
    anchored(program_invocation_name),
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives an address as an integer.
    anchored(reinterpret_cast<const char *>(getauxval(AT_EXECFN)))};

} // namespace

ProcessPlace ProcessPlace::ofThisProcess() {
  ProcessPlace place;
  if (PathText folder = {}; getcwd(folder.data(), folder.size()))
    place.workingDirectory = folder.data();
  for (const PathText &path : startPaths)
    if (path[0] != '\0')
      place.programPaths.emplace_back(path.data());
  return place;
}

System::System(Environment environment, StringRef sysroot, ProcessPlace place)
    : environment_(std::move(environment)), place_(std::move(place)) {
  // It has a working directory of its own, so that a later chdir moves no relative path.
  files_ = llvm::vfs::createPhysicalFileSystem();
  std::ignore = files_->setCurrentWorkingDirectory(place_.workingDirectory);
  const std::string root = sysroot.empty() ? pathVariable("BCRESOLVE_SYSROOT") : sysroot.str();
  if (!root.empty())
    sysroot_ = StringRef(absolute(root)).rtrim('/').str();
}

System System::inMemory(Environment environment,
                        ArrayRef<std::pair<std::string, StringRef>> files) {
  auto memory = std::make_shared<llvm::vfs::InMemoryFileSystem>();
  std::ignore = memory->setCurrentWorkingDirectory("/");
  for (const auto &[path, contents] : files)
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(contents, path));
  System system(std::move(environment), "/");
  system.files_ = std::move(memory);
  system.isInMemory_ = true;
  return system;
}

std::optional<std::string> System::variable(StringRef name) const {
  const auto found = environment_.find(std::string_view(name));
  if (found == environment_.end())
    return std::nullopt;
  return found->second;
}

std::string System::pathVariable(StringRef name) const {
  const std::string value = variable(name).value_or("");
  return value.empty() || exists(value) ? value : expandHome(StringRef(value).trim().trim("\"'"));
}

std::string System::expandHome(StringRef path) const {
  const StringRef first = path.split('/').first;
  const bool isOwnHome = isOneOf(first, {"~", "$HOME", "${HOME}"});
  if ((!isOwnHome && !startsWith(first, "~")) || exists(path))
    return path.str();
  llvm::SmallString<256> home(isOwnHome ? variable("HOME").value_or("") : "");
  if (home.empty())
    llvm::sys::fs::expand_tilde(isOwnHome ? "~" : first, home);
  return (home + path.drop_front(first.size())).str();
}

std::string System::absolute(StringRef path) const {
  llvm::SmallString<256> result(expandHome(path));
  if (files_->makeAbsolute(result))
    return path.str();
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/false);
  // Dropping ".." by its text would go wrong after a link.
  return llvm::is_contained(splitAt(result, '/'), "..") ? realPath(result) : result.str().str();
}

std::string System::realPath(StringRef path) const {
  llvm::SmallString<256> result;
  return (files_->getRealPath(path, result) ? path : result.str()).str();
}

bool System::exists(StringRef path) const {
  return static_cast<bool>(files_->status(path));
}

bool System::isDirectory(StringRef path) const {
  const auto status = files_->status(path);
  return status && status->isDirectory();
}

bool System::isExecutable(StringRef path) const {
  const auto status = files_->status(path);
  return status && status->isRegularFile() && (status->getPermissions() & llvm::sys::fs::all_exe);
}

std::optional<FileStamp> System::stamp(StringRef path) const {
  if (isInMemory_) {
    const auto status = files_->status(path);
    return status ? std::optional(FileStamp{0, status->getUniqueID().getFile(), status->getSize()})
                  : std::nullopt;
  }
  // LLVM's status lacks the time of the last change.
  llvm::SmallString<256> whole(path);
  struct stat status = {};
  if (files_->makeAbsolute(whole) || stat(whole.c_str(), &status) != 0)
    return std::nullopt;
  const auto nanoseconds = [](timespec time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1000000000 + time.tv_nsec);
  };
  return FileStamp{status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
                   nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

std::optional<std::string> System::fileProblem(StringRef path) const {
  const auto status = files_->status(path);
  if (status.getError() == std::errc::no_such_file_or_directory)
    return "it is missing, or a link to nothing";
  if (!status)
    return status.getError().message();
  if (status->isDirectory())
    return "it is a folder";
  if (!status->isRegularFile())
    return "it is not a regular file";
  if (status->getSize() == 0)
    return "it is empty";
  if (status->getSize() > maxFileSize)
    return compose("it is larger than the limit of {0} MiB", maxFileSize >> 20);
  return std::nullopt;
}

llvm::ErrorOr<std::vector<std::string>> System::list(StringRef directory) const {
  std::vector<std::string> names;
  std::error_code error;
  for (auto entry = files_->dir_begin(directory, error);
       !error && entry != llvm::vfs::directory_iterator(); entry.increment(error)) {
    if (names.size() == maxFolderEntries)
      return std::make_error_code(tooManyEntries);
    names.push_back(fileName(entry->path()).str());
  }
  if (error)
    return error;
  return names;
}

Expected<std::unique_ptr<llvm::MemoryBuffer>> System::read(StringRef path) const {
  // Checked first because opening a FIFO would block.
  if (const auto problem = fileProblem(path))
    return llvm::createStringError(std::make_error_code(std::errc::io_error), "%s",
                                   problem->c_str());
  auto buffer = files_->getBufferForFile(path, -1, /*RequiresNullTerminator=*/true,
                                         /*IsVolatile=*/true);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  return std::move(*buffer);
}

std::optional<std::string> System::readText(StringRef path) const {
  if (stamp(path).value_or(FileStamp()).size > maxTextSize)
    return std::nullopt;
  auto buffer = read(path);
  if (!buffer) {
    llvm::consumeError(buffer.takeError());
    return std::nullopt;
  }
  // sysfs gives every file the size of a page, and LLVM pads the short read with zeros.
  return (*buffer)->getBuffer().rtrim('\0').str();
}

std::vector<std::string> System::programFolders() const {
  const std::string path = variable("PATH").value_or("");
  std::vector<std::string> folders;
  for (StringRef folder : splitAt(path, ':'))
    if (startsWith(folder, "/"))
      folders.push_back(absolute(folder));
  return folders;
}

bool isShortage(std::error_code error) {
  return error == std::errc::not_enough_memory || error == std::errc::too_many_files_open ||
         error == std::errc::too_many_files_open_in_system;
}

std::string joinPath(StringRef directory, StringRef name) {
  if (name.empty())
    return directory.str();
  return directory.rtrim('/').str() + "/" + name.str();
}

std::string parentPath(StringRef path) {
  const StringRef parent = llvm::sys::path::parent_path(path);
  return parent.empty() ? "/" : parent.str();
}

StringRef fileName(StringRef path) {
  return llvm::sys::path::filename(path);
}

bool isWithin(StringRef path, StringRef directory) {
  return path.consume_front(directory.rtrim('/')) && (path.empty() || path.front() == '/');
}

} // namespace bcresolve
