#pragma once

#include "process.h"

namespace bcresolve::test {

/// A temporary folder that doubles as a sysroot and a home, so that a test sees nothing of the
/// machine's own ROCm. Paths given to it are relative to it; folders are made as needed.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  const std::string &root() const { return root_; }
  std::string path(const std::string &relative) const { return root_ + "/" + relative; }
  bool has(const std::string &relative) const;

  // Each of these returns the absolute path, and replaces what was there.
  std::string makeFolder(const std::string &relative) const;
  std::string write(const std::string &relative, const std::string &contents) const;
  std::string writeProgram(const std::string &relative, const std::string &contents) const;
  std::string link(const std::string &relative, const std::string &target) const;
  /// A copy of a real release's bitcode files.
  std::string addLibraries(const std::string &relative, const std::string &release = "6.4.3") const;

  void remove(const std::string &relative) const;

  /// BCRESOLVE_SYSROOT and HOME for this folder, a plain PATH and no built-in libraries, unless
  /// `extra` has others.
  Variables variables(Variables extra = {}) const;

  /// Runs this build's `bcresolve` in this folder, with `variables(extra)`.
  Outcome bcresolve(const Words &arguments, const Variables &extra = {},
                    const std::string &stdinText = "") const;

private:
  std::string prepare(const std::string &relative) const;

  std::string root_;
};

std::string readFile(const std::string &path);

/// With a byte order mark, and CR LF for each line end.
/// Inline, because the fuzzer does not link these helpers.
inline std::string asWindowsSavesIt(const std::string &text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char character : text)
    saved += character == '\n' ? "\r\n" : std::string(1, character);
  return saved;
}

} // namespace bcresolve::test
