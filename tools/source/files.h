// All the files that clang sees: some that are made here, and those of the disk that it may read.
#pragma once

#include "protocol/source_messages.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace bcresolve::source {

/// Folders that are on no disk.
inline constexpr llvm::StringLiteral ownFolder = "/(bcresolve)", sourceFolder = "/(source)",
                                     headersFolder = "/(headers)";
inline constexpr llvm::StringLiteral sourcePath = "/(source)/(source)",
                                     namesFile = "<name expressions>";

class SourceFiles final : public llvm::vfs::ProxyFileSystem {
public:
  explicit SourceFiles(const Prelude &prelude);

  /// Messages call it `name`.
  void add(const llvm::Twine &path, StringRef name, StringRef contents);
  /// Has `make` called, once, when clang first asks for `path`.
  void addLater(const llvm::Twine &path, std::function<void()> make);
  /// Lets the source's neighbours be found in `sourceFolder`. Messages call their folder `name`.
  void setNeighbours(std::string folder, std::string name);

  /// For messages and __FILE__. Two files may share one, so clang must not look them up by it.
  std::string shownName(StringRef path) const;
  /// As CompiledSource has them.
  const std::map<std::string, std::string> &asked() const { return asked_; }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &given) override;
  bool exists(const llvm::Twine &path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &path, std::error_code &error) override;

private:
  struct Entry {
    std::shared_ptr<llvm::MemoryBuffer> contents;
    llvm::sys::fs::UniqueID identity;
  };

  llvm::ErrorOr<Entry> find(StringRef path);
  /// Empty if it may not be read.
  std::string placeOnDisk(StringRef path) const;

  const Prelude prelude_;
  std::map<std::string, Entry> made_;
  std::map<std::string, std::string> names_;
  std::map<std::string, llvm::sys::fs::UniqueID> folders_;
  std::pair<std::string, std::function<void()>> later_;
  std::string neighbours_, neighboursName_;
  std::map<std::string, std::string> asked_;
};

} // namespace bcresolve::source
