// The command line, as data.
#pragma once

#include <bcresolve/bcresolve.h>

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace bcresolve::cli {

enum class Program { Main, Ls };

/// What messages call the module "-".
inline constexpr const char *stdinName = "<stdin>";

struct Arguments {
  /// "ls", "link", "compile", "inspect", "verify", "doctor", "targets", "env" or "run".
  std::string command;
  std::vector<std::string> targets;
  /// The files to read. "-" is stdin.
  std::vector<std::string> inputs, libraries;
  /// For each of them that is source.
  std::vector<std::string> includeFolders, defines, names;
  std::optional<std::string> standard;
  std::string output;
  bool emitText = false;
  unsigned optimisationLevel = 3;
  bool listInstalls = false;
  /// With its arguments.
  std::vector<std::string> programToRun;

  /// The library's options that were given, by name, as bcr_options_set takes them.
  std::map<std::string, std::string> options;

  /// Null if it was not given.
  const char *option(const char *name) const {
    const auto found = options.find(name);
    return found == options.end() ? nullptr : found->second.c_str();
  }

  bool explain = false, json = false;
  /// "auto", "always" or "never".
  std::string colour = "auto";
};

/// What --help or --version asked for.
struct Information {
  std::string text;
};

struct UsageError {
  std::string message;
  std::string fix;
};

/// Fills in `arguments` as far as it can, so that even a usage error can honour --json.
std::variant<std::monostate, Information, UsageError>
parseArguments(Program program, int argc, const char *const *argv, Arguments &arguments);

} // namespace bcresolve::cli
