#include "testing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <sstream>

namespace bcresolve::test {

Words Outcome::lines() const {
  Words result;
  std::istringstream stream(out);
  for (std::string line; std::getline(stream, line);)
    if (!line.empty())
      result.push_back(line);
  return result;
}

Words Outcome::fileNames() const {
  Words names = lines();
  for (std::string &name : names)
    name = llvm::sys::path::filename(name).str();
  return names;
}

Outcome run(const Words &command, const Variables &variables, const std::string &stdinText,
            const std::string &workingDirectory) {
  const Scratch streams;
  const Words files = {streams.write("in", stdinText), streams.path("out"), streams.path("err")};
  // LLVM cannot set a child's working directory; env can, and keeps LD_PRELOAD away from itself.
  Words words = {"/usr/bin/env", "-i", "-C", workingDirectory};
  for (const auto &[name, value] : variables)
    words.push_back(fmt::format("{}={}", name, value));
  words = words + command;

  Outcome outcome;
  outcome.status = llvm::sys::ExecuteAndWait(
      words.front(), std::vector<llvm::StringRef>(words.begin(), words.end()), std::nullopt,
      {llvm::StringRef(files[0]), llvm::StringRef(files[1]), llvm::StringRef(files[2])});
  outcome.out = readFile(files[1]);
  outcome.err = readFile(files[2]);
  UNSCOPED_INFO(fmt::format("{}\n{}", fmt::join(command, " "), outcome.err.substr(0, 4000)));
  return outcome;
}

void checkAdvice(const std::string &text, const std::string &cause, const std::string &fix) {
  const size_t fixAt = text.find(" fix: ", text.find(cause));
  INFO(fmt::format("expected \"{}\", and then a fix with \"{}\", in:\n{}", cause, fix, text));
  CHECK(text.find(fix, fixAt) != std::string::npos);
}

void checkRefusal(const Outcome &outcome, int status, const std::string &cause,
                  const std::string &fix) {
  INFO(outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.out.empty());
  checkAdvice(outcome.err.substr(std::min(outcome.err.find("error:"), outcome.err.size())), cause,
              fix);
}

Words operator+(Words left, const Words &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

} // namespace bcresolve::test
