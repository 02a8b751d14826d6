// A short text that changes whenever anything but the module could change the code.
#pragma once

#include "plan/plan.h"
#include "search/search.h"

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
  Fingerprinter(System system, const Request &request,
                std::function<std::string()> codeGenerator = {});

  /// For code that `install` served, which may be null. Its libraries are read the first time.
  std::string ofInstall(StringRef target, const std::shared_ptr<const Install> &install) const;

  /// The same for every module. Which install serves depends on the module, so this covers all
  /// that the search can choose.
  std::string ofSearch(StringRef target, const Choice &choice) const;

private:
  Digest begin(StringRef target) const;
  std::string digestOf(const Install &install) const;
  const std::string &knownDigestOf(const std::shared_ptr<const Install> &install) const;

  const System system_;
  const Request request_;
  const std::function<std::string()> codeGenerator_;

  mutable std::mutex mutex_;
  mutable std::string setting_;
  mutable std::vector<std::pair<std::weak_ptr<const Install>, std::string>> digests_;
};

} // namespace bcresolve
