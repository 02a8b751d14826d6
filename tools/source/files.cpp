#include "source/files.h"

#include <llvm/Support/Path.h>

namespace bcresolve::source {
namespace {

namespace fs = llvm::sys::fs;

std::string withoutDots(StringRef path) {
  llvm::SmallString<256> plain(path);
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  return std::string(plain);
}

bool isWithin(StringRef path, StringRef folder) {
  return path.consume_front(folder.rtrim('/')) && (path.empty() || path.front() == '/');
}

llvm::vfs::Status statusOf(StringRef name, fs::UniqueID identity, uint64_t size,
                           fs::file_type type) {
  return {name, identity, {}, 0, 0, size, type, fs::perms::all_read};
}

class OpenFile final : public llvm::vfs::File {
public:
  OpenFile(llvm::vfs::Status status, std::shared_ptr<llvm::MemoryBuffer> contents)
      : status_(std::move(status)), contents_(std::move(contents)) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name,
                                                               int64_t /*size*/, bool /*needsNul*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(contents_->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

private:
  const llvm::vfs::Status status_;
  const std::shared_ptr<llvm::MemoryBuffer> contents_;
};

} // namespace

SourceFiles::SourceFiles(const Prelude &prelude)
    : ProxyFileSystem(llvm::vfs::getRealFileSystem()), prelude_(prelude) {}

void SourceFiles::add(const llvm::Twine &path, StringRef name, StringRef contents) {
  names_[withoutDots(path.str())] = name.str();
  made_[withoutDots(path.str())] = {llvm::MemoryBuffer::getMemBufferCopy(contents),
                                    llvm::vfs::getNextVirtualUniqueID()};
}

void SourceFiles::addLater(const llvm::Twine &path, std::function<void()> make) {
  later_ = {path.str(), std::move(make)};
}

void SourceFiles::setNeighbours(std::string folder, std::string name) {
  neighbours_ = std::move(folder);
  neighboursName_ = std::move(name);
}

std::string SourceFiles::placeOnDisk(StringRef path) const {
  if (isWithin(path, sourceFolder))
    return neighbours_.empty() ? "" : neighbours_ + path.drop_front(sourceFolder.size()).str();
  if (isWithin(path, ownFolder) || isWithin(path, headersFolder))
    return "";
  if (prelude_.readsAnyFile)
    return path.str();
  // It is this form that is opened, so a link and ".." together lead nowhere else.
  std::string plain = withoutDots(path);
  const auto holdsIt = [&](StringRef folder) { return isWithin(plain, withoutDots(folder)); };
  return holdsIt(prelude_.resourceFolder) || llvm::any_of(prelude_.includeFolders, holdsIt) ? plain
                                                                                            : "";
}

llvm::ErrorOr<SourceFiles::Entry> SourceFiles::find(StringRef path) {
  if (path == later_.first)
    std::exchange(later_, {}).second();
  if (const auto known = made_.find(withoutDots(path)); known != made_.end())
    return known->second;
  // A header that is given in memory comes before a neighbour of its name.
  if (StringRef name = path; name.consume_front(sourceFolder))
    if (const auto given = made_.find(withoutDots((headersFolder + name).str()));
        given != made_.end())
      return given->second;
  const std::string place = placeOnDisk(path);
  fs::file_status status;
  if (place.empty())
    return std::errc::no_such_file_or_directory;
  asked_.try_emplace(place);
  if (const std::error_code error = fs::status(place, status))
    return error;
  if (fs::is_directory(status)) {
    asked_[place] = folderDescription;
    return std::errc::is_a_directory;
  }
  // A pipe or a device could have no end.
  if (!fs::is_regular_file(status))
    return std::errc::not_supported;
  if (status.getSize() > System::maxFileSize)
    return std::errc::file_too_large;
  auto contents = llvm::MemoryBuffer::getFile(place, false, true, /*IsVolatile=*/true);
  if (!contents)
    return contents.getError();
  asked_[place] = describeFile(contents->get());
  return Entry{std::move(*contents), status.getUniqueID()};
}

std::string SourceFiles::shownName(StringRef path) const {
  if (const auto known = names_.find(withoutDots(path)); known != names_.end())
    return known->second;
  const bool isNeighbour = path.consume_front((sourceFolder + "/").str());
  return (isNeighbour ? neighboursName_ : "") + path.str();
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
SourceFiles::openFileForRead(const llvm::Twine &path) {
  llvm::ErrorOr<Entry> entry = find(path.str());
  if (!entry)
    return entry.getError();
  llvm::vfs::Status status = statusOf(path.str(), entry->identity, entry->contents->getBufferSize(),
                                      fs::file_type::regular_file);
  return std::make_unique<OpenFile>(std::move(status), std::move(entry->contents));
}

llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine &given) {
  const std::string path = given.str(), place = placeOnDisk(path);
  if (fs::file_status real; !place.empty() && !fs::status(place, real) && fs::is_directory(real))
    return llvm::vfs::Status::copyWithNewName(real, path);
  auto file = openFileForRead(path);
  if (file)
    return (*file)->status();
  const std::string plain = withoutDots(path);
  // clang drops a folder that is absent, and these may have files by the time of a job.
  if (!isOneOf(plain, {sourceFolder, headersFolder}) &&
      !llvm::is_contained(prelude_.includeFolders, path) &&
      llvm::none_of(made_, [&](const auto &each) { return isWithin(each.first, plain); }))
    return file.getError();
  const auto folder = folders_.try_emplace(plain, llvm::vfs::getNextVirtualUniqueID()).first;
  return statusOf(path, folder->second, 0, fs::file_type::directory_file);
}

llvm::vfs::directory_iterator SourceFiles::dir_begin(const llvm::Twine &path,
                                                     std::error_code &error) {
  if (prelude_.readsAnyFile)
    return ProxyFileSystem::dir_begin(path, error);
  error = std::make_error_code(std::errc::permission_denied);
  return {};
}

} // namespace bcresolve::source
