// All that is remembered between links. It is never updated for a change on disk: the engine
// replaces it whole, so that pieces of an old library cannot meet pieces of a new one.
#pragma once

#include "libraries/library_set.h"
#include "search/search.h"

#include <list>
#include <set>

namespace bcresolve {

struct CheckedFile {
  /// Of its producer; 0 if it names none.
  unsigned llvmMajor = 0;
  /// For a control file, that of its main symbol.
  unsigned value = 0;
  std::optional<FileStamp> stamp = {};
};

/// Safe to share between threads.
class LibraryCache {
public:
  LibraryCache(const System &system, const SearchOptions &options);
  ~LibraryCache();

  const std::shared_ptr<const Search> &search() const { return search_; }

  /// Fails unless the install's file for `control` defines the value that its name says.
  Expected<CheckedFile> checkControl(const Install &install, Control control,
                                     const Settings &settings);

  /// Fails unless `path` is whole bitcode for an AMD GPU.
  Expected<CheckedFile> checkLibrary(const std::string &path);

  /// Fails unless LLVM `reader` can read `path` or a translation of it.
  Error checkTranslates(const std::string &path, unsigned reader);

  std::shared_ptr<LibrarySet> librariesFor(const std::shared_ptr<const Install> &install,
                                           const Settings &settings);

  /// Raises the number of sets that are kept, so that a job for many targets does not evict its
  /// own.
  void makeRoomFor(size_t sets);

  /// The bound on memory: beyond this many, the set least recently used is dropped.
  static constexpr size_t maxLibrarySets = 8;

private:
  using ValueReader = llvm::function_ref<Expected<unsigned>(const LibraryFile &)>;
  Expected<CheckedFile> checkOnce(const std::string &path, ValueReader readValue);

  const System system_;
  const std::shared_ptr<const Search> search_;

  std::mutex mutex_;
  /// By path.
  llvm::StringMap<CheckedFile> checkedFiles_;
  std::set<std::pair<std::string, unsigned>> translatable_;
  /// Most recently used first.
  std::list<std::shared_ptr<LibrarySet>> sets_;
  size_t capacity_ = maxLibrarySets;
};

} // namespace bcresolve
