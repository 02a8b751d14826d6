// A short text that changes whenever anything but the module could change the code.
#pragma once

#include "plan/settings.h"
#include "search/sources.h"

#include <llvm/Support/BLAKE3.h>

#include <functional>
#include <mutex>

namespace bcresolve {

/// A hash of a series of byte strings, in hexadecimal digits.
class Digest {
public:
  static constexpr size_t length = 64;

  Digest &add(StringRef bytes);
  std::string finish();

private:
  llvm::BLAKE3 hasher_;
};

/// Safe to share between threads.
class Fingerprinter {
public:
  /// `codeGenerator` identifies the program that compiles, if that is not this one.
  Fingerprinter(System system, SearchOptions searchOptions, const Request &request,
                std::function<std::string()> codeGenerator = {});

  /// For code that `install` served, which may be null. Its libraries are read the first time.
  std::string ofInstall(StringRef target, const std::shared_ptr<const Install> &install) const;

  /// The same for every module. Which install serves depends on the module, so this covers all
  /// that the search can find. `chosen`, which may be null, counts as it was when it was used.
  std::string ofSearch(StringRef target, const std::shared_ptr<const Install> &chosen) const;

private:
  struct Known {
    std::shared_ptr<const Install> install;
    /// Empty until it is needed.
    std::string digest = {};
  };

  std::string digestOf(const Install *install) const;
  const std::string &digestOfUsed(const std::shared_ptr<const Install> &install) const;
  std::vector<Known> findInstalls() const;

  const System system_;
  const SearchOptions searchOptions_;
  const Request request_;
  const std::function<std::string()> codeGenerator_;

  mutable std::mutex mutex_;
  mutable std::vector<Known> used_, found_;
};

} // namespace bcresolve
