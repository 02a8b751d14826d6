#pragma once

#include <map>
#include <string>
#include <vector>

namespace bcresolve::test {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

struct Outcome {
  /// Negative if a signal ended the program.
  int status = 0;
  std::string out;
  std::string err;

  /// The non-empty lines of `out`.
  Words lines() const;
  /// The last component of each of those lines.
  Words fileNames() const;

  /// The value at `path` of the JSON in `out`; see jsonValues.
  std::string json(const std::string &path) const;
  Words jsonAll(const std::string &path) const;
};

/// Runs `command` with exactly the given variables. If an assertion then fails, Catch2 shows the
/// command and its messages.
Outcome run(const Words &command, const Variables &variables, const std::string &stdinText = "",
            const std::string &workingDirectory = "/");

/// The values, as text, at a path such as "results.0.files.*.name". Throws if it leads nowhere.
Words jsonValues(const std::string &document, const std::string &path);

Words operator+(Words left, const Words &right);

} // namespace bcresolve::test
