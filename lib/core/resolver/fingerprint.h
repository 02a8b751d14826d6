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
  Fingerprinter(System system, Options options, std::function<std::string()> codeGenerator = {});

  /// Of this library, its LLVM and the code generator.
  const std::string &ofBuild() const;

  /// The same for every module. Which install serves depends on the module, so this covers all
  /// `installs` that the search can choose. Their libraries are read the first time.
  std::string ofSearch(StringRef target, ArrayRef<std::shared_ptr<const Install>> installs,
                       size_t brokenInstalls) const;

private:
  std::string digestOf(const Install &install) const;

  const System system_;
  const Options options_;
  const std::function<std::string()> codeGenerator_;

  mutable std::mutex mutex_;
  mutable std::string build_;
  /// By folder: the install's identity, and the digest of its files.
  mutable std::map<std::string, std::pair<std::string, std::string>> digests_;
};

} // namespace bcresolve
