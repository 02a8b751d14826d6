// Errors and warnings as data: what is wrong, the evidence, and the next step.
#pragma once

#include "support/text.h"

#include <bcresolve/error_code.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace bcresolve {

using llvm::Error;
using llvm::Expected;

struct Note {
  std::string label;
  std::string text;
  /// Whether the line ends in the text are meant. Otherwise they are escaped, as a path's must be.
  bool hasLines = false;
};

/// In source.
struct Location {
  std::string file;
  unsigned line = 0, column = 0;
};

struct Diagnostic {
  /// BCR_OK in a warning.
  bcr_error_code code = BCR_OK;
  std::string message;
  std::string fix;
  std::vector<Note> notes = {};
  /// BCR_WARNING_NONE in an error.
  bcr_warning_code warningCode = BCR_WARNING_NONE;
  std::optional<Location> location = std::nullopt;

  /// With control characters spelt out, other than the line ends of the fix. Symbols, paths and
  /// children's words may go into a diagnostic as they are, because every way out as text calls
  /// this. JSON has escapes of its own, and keeps the true text.
  Diagnostic escaped() const;
  /// The message, then an indented line for each note and for the fix. No final line end.
  std::string render() const;

  /// For a diagnostic about the first of `all`: adds a note for each of the next few.
  Diagnostic &mentionOthers(ArrayRef<std::string> all);
};

using Warnings = std::vector<Diagnostic>;

inline Diagnostic warning(bcr_warning_code code, std::string message, std::string fix,
                          std::vector<Note> notes = {}) {
  return {BCR_OK, std::move(message), std::move(fix), std::move(notes), code};
}

Error fail(Diagnostic diagnostic);
Error fail(bcr_error_code code, std::string message, std::string fix, std::vector<Note> notes = {});

/// Consumes `error`. One that `fail` did not make becomes BCR_ERROR_INTERNAL.
Diagnostic takeDiagnostic(Error error);

/// The code of `error`, which stays to be handled.
bcr_error_code peekErrorCode(Error &error);

/// The code's name in JSON, such as "undefined-symbol".
const char *errorCodeName(bcr_error_code code);
const char *warningCodeName(bcr_warning_code code);

} // namespace bcresolve
