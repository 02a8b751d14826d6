// Every option, in one table. The C setters, the flags, Python's keywords, the keys in JSON, the
// fingerprint and the names in messages all go by it.
#pragma once

#include "support/diagnostic.h"

#include <bcresolve/bcresolve.h>

#include <variant>

namespace bcresolve {

enum class Language { Hip, OpenCl, OpenMp };
const char *languageName(Language language);

/// The options of a link. An unset one falls to the module, then to clang's default.
struct Request {
  Language language = Language::Hip;
  std::optional<unsigned> waveSize, codeObjectVersion;
  std::optional<bool> daz, finiteOnly, unsafeMath, correctlyRoundedSqrt, asan;
  /// Unset: intrinsics are lowered, and C's names only when compiling.
  std::optional<bool> lowerMath;
  /// Whether the module's own multiplies and adds may be fused. Unset: as each instruction says.
  std::optional<bool> fpContract;
  /// As `parseFeatures` gives them.
  std::string features;
  /// The LLVM that will read the files, if the caller has named it.
  std::optional<unsigned> llvmMajor;
};

struct SearchOptions {
  std::string deviceLibPath;
  std::string rocmPath;
  /// Where the built-in libraries are; empty if this build has none.
  std::string builtInRoot = {};
  std::optional<bool> triesBuiltIn = std::nullopt;
  /// The HIP that the code is for; empty for the machine's.
  std::string hipLibrary = {};

  bool isExplicit() const { return !deviceLibPath.empty() || !rocmPath.empty(); }
};

struct Options : Request, SearchOptions {
  std::string sysroot, cacheDir, saveTemps;
  /// In seconds.
  std::optional<double> timeout;
  std::optional<unsigned> jobs;
  std::optional<bool> strict, quick, requireGpu, timing;
};

using SwitchOption = std::optional<bool> Options::*;
using Option =
    std::variant<SwitchOption, std::optional<unsigned> Options::*, std::optional<double> Options::*,
                 std::string Options::*, Language Options::*>;

struct OptionRow {
  /// Python's keyword, and the key in JSON.
  const char *name;
  Option member;
  /// Of these, one that starts with "--no-" turns a switch off.
  const char *flags;
  /// What follows a flag, such as "DIR" or "32|64". Empty for a switch.
  const char *value;
  /// The heading in --help, and the commands that take it.
  const char *group, *commands;
  const char *help;
  /// Whether it is in the fingerprint and in a plan's JSON.
  bool shapesLink = false;
  /// Its bcr_switch, if it has one.
  int number = -1;
};

ArrayRef<OptionRow> optionTable();

/// Checks `text` and stores it. Nothing restores the default.
Error setOption(Options &options, const OptionRow &row, std::optional<StringRef> text);
/// As `setOption` takes it; empty for the default.
std::string optionText(const Options &options, const OptionRow &row);

/// Takes "+a,-b". Gives them sorted and in lower case, each name once.
Expected<std::string> parseFeatures(StringRef text);

/// Under the strict option, the first warning, taken out of `warnings`.
Error checkStrict(const Options &options, Warnings &warnings);

enum class FrontEnd { Command, C, Python, Cpp };

/// While it lives, this thread's messages are for `frontEnd`. Without one they are for the command.
class FrontEndScope {
public:
  explicit FrontEndScope(FrontEnd frontEnd);
  ~FrontEndScope();
  FrontEndScope(const FrontEndScope &) = delete;
  FrontEndScope &operator=(const FrontEndScope &) = delete;

private:
  const FrontEnd outer_;
};

FrontEnd currentFrontEnd();

/// Such as "--wave", "bcr_options_set_wave_size", "wave_size=" or "LinkOptions::waveSize".
std::string optionName(Option option);
/// The same for libraries that the caller hands in.
std::string librariesOptionName();

} // namespace bcresolve
