// The one request that bcresolve-source answers. Its Setup is only the version.
#pragma once

#include "protocol/messages.h"

namespace bcresolve {

/// A file with HIP's header for compiling at run time, as text or inside libhiprtc-builtins.so.
struct HipHeader {
  std::string path;
  std::optional<FileStamp> stamp;
};
BCRESOLVE_FIELDS(HipHeader, path, stamp);

/// Major, minor and patch, from a library's real name such as .so.6.3.42134-9a63ab0. 0 for each
/// that it lacks.
std::array<unsigned, 3> hipVersionOf(StringRef realPath);

/// All that can matter before the first line of the source. Jobs that share it share one parse.
struct Prelude {
  Language language = Language::Hip;
  /// For clang's driver.
  std::vector<std::string> arguments = {};
  /// The first that clang can parse is used.
  std::vector<HipHeader> hipHeaders = {};
  std::vector<std::string> includeFolders = {};
  /// That of clang's own headers.
  std::string resourceFolder = {};
  /// Otherwise only those two kinds of folder can be read.
  bool readsAnyFile = false;
};
BCRESOLVE_FIELDS(Prelude, language, arguments, hipHeaders, includeFolders, resourceFolder,
                 readsAnyFile);

struct CompiledSource {
  std::string bitcode;
  /// The symbol for each name expression.
  std::map<std::string, std::string> symbols = {};
  Warnings warnings = {};
  /// Each path that was asked for, with what `describeFile` gave.
  std::map<std::string, std::string> files = {};
};
BCRESOLVE_FIELDS(CompiledSource, bitcode, symbols, warnings, files);

struct SourceRequest {
  using Result = CompiledSource;
  Prelude prelude;
  Input file;
};
BCRESOLVE_FIELDS(SourceRequest, prelude, file);

inline std::string encodeRequest(const SourceRequest &request) {
  return encode(request);
}

inline constexpr const char *folderDescription = "a folder";

/// Differs whenever an #include of the path could give something else. Empty for no file.
std::string describeFile(const llvm::MemoryBuffer *contents);

} // namespace bcresolve
