// Compiled code on disk, shared by any number of processes. No failure here fails a job.
#pragma once

#include "resolver/fingerprint.h"

namespace bcresolve {

inline constexpr uint64_t defaultCacheBytes = uint64_t{1} << 30;

/// Makes the options' folder absolute, or takes it from BCRESOLVE_CACHE_DIR. Gives its size limit.
Expected<uint64_t> chooseCache(const System &system, Options &options);

class CodeCache {
public:
  /// With no `folder` nothing is kept. Only the build that stored an entry finds it.
  CodeCache(std::string folder, uint64_t maxBytes, const Fingerprinter &build)
      : folder_(std::move(folder)), maxBytes_(maxBytes), build_(build) {}

  /// Whether there is a folder to use. One that cannot be trusted gets a warning.
  bool checkFolder(Warnings &warnings) const;

  /// A damaged entry is a miss.
  std::optional<std::string> find(StringRef key) const;
  void store(StringRef key, StringRef value) const;

private:
  std::string entryName(StringRef key) const;
  void pruneSometimes(int folder, StringRef checksum, size_t added) const;

  const std::string folder_;
  const uint64_t maxBytes_;
  const Fingerprinter &build_;
};

} // namespace bcresolve
