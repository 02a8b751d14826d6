// One folder of device libraries, as it was when it was found.
#pragma once

#include "search/bitcode_summary.h"
#include "support/options.h"
#include "support/system.h"

#include <set>

namespace bcresolve {

struct Install {
  /// The folder of the bitcode, by the path that found it.
  std::string directory;
  std::string realDirectory;
  /// The prefix that it belongs to, such as /opt/rocm-6.4.3 or /usr.
  std::string root;
  /// ".bc" or ".amdgcn.bc".
  std::string suffix;
  /// The names of its files without the suffix.
  std::set<std::string, std::less<>> stems;
  /// By path, of the folder and of the files that hold code, so that a later change is noticed.
  std::map<std::string, FileStamp> stamps;

  /// The option that names it, and that so outranks ROCM_PATH; nothing if it was searched for.
  std::optional<Option> namedBy;
  bool isInMemory = false;

  /// Why it can serve no request; if set, the fields below are empty.
  std::optional<Diagnostic> damage;
  BitcodeSummary ocml;
  /// False for ROCm before 5.1, whose libraries know only the layout of code object version 4.
  bool knowsAbiVersions = false;

  bool has(StringRef stem) const { return stems.count(std::string_view(stem)) != 0; }
  std::string pathOf(StringRef stem) const { return joinPath(directory, stem.str() + suffix); }

  /// The processors that it has ISA files for, in order.
  std::vector<std::string> targets() const;
  std::vector<unsigned> codeObjectVersions() const;
  /// Whether it leaves the control files to its user, as Triton's and IREE's copies do.
  bool isBundle() const;
  /// Differs for another folder, and once this one has changed.
  std::string identity() const;
  bool hasChanged(const System &system) const;

  /// What the user would set to have another install: an option, or ROCM_PATH.
  std::string selector() const;
  /// The next step for a user who needs `wanted`, such as "a newer ROCm", in place of this one.
  std::string adviseInstead(StringRef wanted) const;
};

inline constexpr llvm::StringLiteral isaStemPrefix = "oclc_isa_version_";
inline constexpr llvm::StringLiteral abiStemPrefix = "oclc_abi_version_";

/// Null if `directory` holds no device library; an error if it cannot be listed.
llvm::ErrorOr<std::shared_ptr<const Install>>
openInstall(const System &system, StringRef directory,
            std::optional<Option> namedBy = std::nullopt);

struct LibraryFile {
  std::unique_ptr<llvm::MemoryBuffer> contents;
  BitcodeSummary summary;
};

/// Reads a file of an install, and checks that it is whole bitcode for an AMD GPU.
Expected<LibraryFile> readLibraryFile(const System &system, StringRef path);

} // namespace bcresolve
