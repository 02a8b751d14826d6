#include "support/diagnostic.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace bcresolve {
namespace {

class DiagnosticError : public llvm::ErrorInfo<DiagnosticError> {
public:
  static char ID;
  Diagnostic diagnostic;

  explicit DiagnosticError(Diagnostic content) : diagnostic(std::move(content)) {}
  void log(llvm::raw_ostream &stream) const override { stream << diagnostic.render(); }
  std::error_code convertToErrorCode() const override {
    // Never inconvertibleErrorCode(): LLVM would abort a host that converts the error.
    return std::make_error_code(std::errc::invalid_argument);
  }
};

char DiagnosticError::ID = 0;

std::string labelledLine(StringRef label, StringRef text) {
  constexpr size_t textColumn = 12;
  std::string start = label.empty() ? "" : compose("  {0}: ", label);
  start.resize(std::max(start.size(), textColumn), ' ');
  return "\n" + start + llvm::join(splitAt(text, '\n'), "\n" + std::string(textColumn, ' '));
}

std::string escapeEachLine(StringRef text) {
  std::vector<std::string> lines;
  for (StringRef line : splitAt(text, '\n'))
    lines.push_back(escapeControls(line));
  return llvm::join(lines, "\n");
}

} // namespace

Diagnostic &Diagnostic::mentionOthers(ArrayRef<std::string> all) {
  constexpr size_t mostMentioned = 10;
  for (const std::string &other : all.drop_front().take_front(mostMentioned))
    notes.push_back({"also", other});
  return *this;
}

Diagnostic Diagnostic::escaped() const {
  Diagnostic result = *this;
  result.message = escapeControls(message);
  result.fix = escapeEachLine(fix);
  for (Note &note : result.notes)
    note.text = note.hasLines ? escapeEachLine(note.text) : escapeControls(note.text);
  return result;
}

std::string Diagnostic::render() const {
  const Diagnostic shown = escaped();
  std::string text = shown.message;
  StringRef previous;
  for (const Note &note : shown.notes) {
    text += labelledLine(note.label == previous ? StringRef() : StringRef(note.label), note.text);
    previous = note.label;
  }
  if (!shown.fix.empty())
    text += labelledLine("fix", shown.fix);
  return text;
}

Error fail(Diagnostic diagnostic) {
  return llvm::make_error<DiagnosticError>(std::move(diagnostic));
}

Error fail(bcr_error_code code, std::string message, std::string fix, std::vector<Note> notes) {
  return fail({code, std::move(message), std::move(fix), std::move(notes)});
}

Diagnostic takeDiagnostic(Error error) {
  Diagnostic taken;
  llvm::handleAllErrors(
      std::move(error), [&](DiagnosticError &ours) { taken = std::move(ours.diagnostic); },
      [&](const llvm::ErrorInfoBase &other) {
        taken = {BCR_ERROR_INTERNAL, other.message(), "report this to the libbcresolve project"};
      });
  return taken;
}

bcr_error_code peekErrorCode(Error &error) {
  bcr_error_code code = error ? BCR_ERROR_INTERNAL : BCR_OK;
  error = llvm::handleErrors(std::move(error), [&](std::unique_ptr<DiagnosticError> ours) {
    code = ours->diagnostic.code;
    return Error(std::move(ours));
  });
  return code;
}

const char *errorCodeName(bcr_error_code code) {
  static constexpr std::array<const char *, BCR_ERROR_SOURCE + 1> names = {"ok",
                                                                           "invalid-argument",
                                                                           "invalid-target",
                                                                           "no-target",
                                                                           "not-found",
                                                                           "unsupported-target",
                                                                           "missing-file",
                                                                           "incompatible-llvm",
                                                                           "damaged-library",
                                                                           "invalid-module",
                                                                           "conflict",
                                                                           "undefined-symbol",
                                                                           "unsupported-function",
                                                                           "code-generation",
                                                                           "child-process",
                                                                           "io",
                                                                           "strict",
                                                                           "out-of-memory",
                                                                           "internal",
                                                                           "cancelled",
                                                                           "kernel-fault",
                                                                           "not-emulated",
                                                                           "source"};
  const auto index = static_cast<size_t>(code);
  return index < names.size() ? names[index] : "unknown";
}

const char *warningCodeName(bcr_warning_code code) {
  static constexpr const char *names[] = {"none",
                                          "path-variable",
                                          "variables-disagree",
                                          "install-passed-over",
                                          "mixed-releases",
                                          "libraries-predate-target",
                                          "old-data-layout",
                                          "option-ignored",
                                          "unknown-feature",
                                          "undefined-symbol",
                                          "output-too-new",
                                          "code-object-version",
                                          "code-generation",
                                          "runtime-mismatch",
                                          "no-linker",
                                          "gpu-override",
                                          "gpu-unusable",
                                          "device-access",
                                          "no-pcie-atomics",
                                          "inexact-math",
                                          "cache-refused",
                                          "debug-info-dropped",
                                          "source"};
  const auto index = static_cast<size_t>(code);
  return index < std::size(names) ? names[index] : "unknown";
}

} // namespace bcresolve
