#include "console.h"

#include "handle.h"
#include "json_document.h"
#include "support/escape_controls.h"
#include "support/write_all.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace bcresolve::cli {
namespace {

constexpr int failureStatus = 1;
constexpr int usageStatus = 2;

std::string paintFor(FILE *stream, const Arguments &arguments, std::string_view text,
                     Colour colour) {
  const auto variable = [](const char *name) {
    const char *value = std::getenv(name);
    return std::string_view(value ? value : "");
  };
  const bool suitsStream =
      isatty(fileno(stream)) && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  if (arguments.colour == "always" || (arguments.colour == "auto" && suitsStream))
    return fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(colour), text);
  return std::string(text);
}

std::string_view orEmpty(const char *text) {
  return text ? text : "";
}

} // namespace

std::string visible(std::string_view text) {
  std::string escaped(LONGEST_ESCAPE * text.size() + 1, '\0');
  escaped.resize(escape_controls(escaped.data(), text.data(), text.size()));
  return escaped;
}

Console::Console(const Arguments &arguments) : arguments_(arguments) {}

void Console::write(FILE *stream, std::string_view text) {
  if (write_all(fileno(stream), text.data(), text.size()) != 0 && stream == stdout &&
      stdoutError_ == 0)
    stdoutError_ = errno;
}

void Console::raiseStatus(int status) {
  status_ = std::max(status_, status);
}

void Console::showMessage(const char *kind, Colour colour, std::string_view text) {
  write(stderr,
        fmt::format("bcresolve: {} {}\n", paintFor(stderr, arguments_, kind, colour), text));
}

void Console::showWarnings(const bcr_report *report) {
  for (size_t index = 0; index < bcr_report_warning_count(report); ++index)
    if (const char *text = bcr_report_warning(report, index); shownWarnings_.insert(text).second)
      showMessage("warning:", Colour::Yellow, text);
}

void Console::showExplanation(const bcr_report *report) {
  const bool stdoutIsTaken = arguments_.output == "-" || arguments_.command == "env";
  if (arguments_.explain && !arguments_.json)
    write(stdoutIsTaken ? stderr : stdout, orEmpty(bcr_report_explanation(report)));
}

bool Console::check(bcr_error *result) {
  if (!result)
    return true;
  const Error error(result);
  const bcr_report *report = bcr_error_report(error);
  showWarnings(report);
  showExplanation(report);
  showMessage("error:", Colour::Red, bcr_error_text(error));
  if (arguments_.json)
    jsonErrors_.emplace_back(orEmpty(bcr_report_json(report)));
  const bcr_error_code code = bcr_error_get_code(error);
  raiseStatus(code == BCR_ERROR_INVALID_ARGUMENT || code == BCR_ERROR_INVALID_TARGET
                  ? usageStatus
                  : failureStatus);
  return false;
}

void Console::failWith(const char *code, std::string_view message, std::string_view fix) {
  fail(fmt::format("{}\n  fix:      {}", visible(message), visible(fix)));
  jsonErrors_.push_back(errorJson(code, message, fix));
}

void Console::failUsage(const UsageError &error) {
  failWith("invalid-argument", error.message, error.fix);
  raiseStatus(usageStatus);
}

void Console::fail(std::string_view message) {
  if (!message.empty())
    showMessage("error:", Colour::Red, message);
  raiseStatus(failureStatus);
}

void Console::addResult(const bcr_report *report,
                        const std::vector<std::pair<std::string, std::string>> &extraKeys) {
  showWarnings(report);
  showExplanation(report);
  if (const char *timing = bcr_report_timing(report); timing && !arguments_.json)
    write(stderr, timing);
  if (arguments_.json)
    jsonResults_.push_back(withKeys(orEmpty(bcr_report_json(report)), extraKeys));
}

void Console::showProgress(std::string_view text) {
  if (!isatty(STDERR_FILENO) || (text.empty() && progressWidth_ == 0))
    return;
  write(stderr, fmt::format("\r{:{}}\r{}", "", std::max<size_t>(progressWidth_, 1), text));
  progressWidth_ = text.size();
}

void Console::print(std::string_view text) {
  if (!arguments_.json)
    write(stdout, text);
}

std::string Console::paint(std::string_view text, Colour colour) const {
  return paintFor(stdout, arguments_, text, colour);
}

int Console::finish() {
  if (arguments_.json)
    write(stdout, jsonDocument(arguments_.command, !hasFailed(), jsonResults_, jsonErrors_));
  if (stdoutError_ != 0)
    failWith("io", fmt::format("cannot write to stdout: {}", std::strerror(stdoutError_)),
             "send it somewhere that is open and has room");
  return status_;
}

} // namespace bcresolve::cli
