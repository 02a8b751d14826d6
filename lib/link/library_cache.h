// All that is remembered between links. It is never updated for a change on disk: the engine
// replaces it whole, so that pieces of an old library cannot meet pieces of a new one.
#pragma once

#include "link/library_set.h"
#include "search/search.h"

#include <list>

namespace bcresolve {

/// Safe to share between threads.
class LibraryCache {
public:
  LibraryCache(const System &system, const SearchOptions &options);
  ~LibraryCache();

  const Search &search() const { return search_; }

  /// The value that the install's file for `control` defines. Fails if its name says otherwise.
  Expected<unsigned> readControl(const Install &install, Control control, const Settings &settings);

  /// Fails unless `path` is whole bitcode for an AMD GPU.
  Error checkLibrary(const std::string &path);

  std::shared_ptr<LibrarySet> librariesFor(const std::shared_ptr<const Install> &install,
                                           const Settings &settings);

  /// The bound on memory: beyond this many, the set least recently used is dropped.
  static constexpr size_t maxLibrarySets = 8;

private:
  const System system_;
  const Search search_;

  std::mutex mutex_;
  /// By path; the value of a control file's main symbol.
  llvm::StringMap<unsigned> checkedFiles_;
  /// Most recently used first.
  std::list<std::shared_ptr<LibrarySet>> sets_;
  std::unique_ptr<llvm::LLVMContext> controlContext_;
};

} // namespace bcresolve
