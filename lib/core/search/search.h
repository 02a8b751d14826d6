// Walks the sources in order and chooses the first install that can serve a request.
#pragma once

#include "search/sources.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <mutex>

namespace bcresolve {

/// Gives the warnings that using an install would bring, or the reason that it cannot be used.
/// An install that needs a warning is chosen only if no other needs none.
using Judge = llvm::function_ref<Expected<Warnings>(const std::shared_ptr<const Install> &)>;

/// Remembers what it found on disk. Safe to share between threads.
class Search {
public:
  Search(System system, const SearchOptions &options);

  enum class Extent { UntilChosen, Everywhere };

  Expected<std::shared_ptr<const Install>> choose(Judge judge, Journal &journal,
                                                  Extent extent = Extent::UntilChosen) const;

  /// All that `choose` can give, in its order.
  std::vector<std::shared_ptr<const Install>> installs() const;

  /// All that it finds, as bytes that differ if any of it does.
  std::string describe() const;

  /// Whether one of the installs that it has come across has changed since.
  bool isOutdated() const;

private:
  const Findings &findingsOf(size_t source) const;

  System system_;
  std::vector<Source> sources_;
  mutable std::mutex mutex_;
  /// Each is filled once, when the search first gets that far.
  mutable std::vector<std::optional<Findings>> findings_;
};

} // namespace bcresolve
