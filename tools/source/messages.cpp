#include "source/messages.h"

#include "source/files.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>

namespace bcresolve::source {
namespace {

/// Leaves out the files of ours that stand between clang and the source.
class Renderer final : public clang::TextDiagnostic {
public:
  using TextDiagnostic::TextDiagnostic;

private:
  void emitIncludeLocation(clang::FullSourceLoc place, clang::PresumedLoc presumed) override {
    if (presumed.isValid() && !StringRef(presumed.getFilename()).starts_with(ownFolder))
      TextDiagnostic::emitIncludeLocation(place, presumed);
  }
};

/// With the line of source and the caret.
std::string render(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic,
                   StringRef message, const clang::LangOptions &language) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  Renderer(stream, language, diagnostic.getDiags()->getDiagnosticOptions())
      .emitDiagnostic(clang::FullSourceLoc(diagnostic.getLocation(), diagnostic.getSourceManager()),
                      level, message, diagnostic.getRanges(), diagnostic.getFixItHints());
  return text;
}

std::optional<Location> locationOf(const clang::Diagnostic &diagnostic) {
  if (diagnostic.getLocation().isInvalid())
    return std::nullopt;
  const clang::SourceManager &sources = diagnostic.getSourceManager();
  const clang::PresumedLoc place =
      sources.getPresumedLoc(sources.getFileLoc(diagnostic.getLocation()));
  return place.isValid()
             ? std::optional(Location{place.getFilename(), place.getLine(), place.getColumn()})
             : std::nullopt;
}

const char *fixFor(const clang::Diagnostic &diagnostic) {
  if (diagnostic.getID() == clang::diag::err_pp_file_not_found)
    return "name the header's folder among the include folders, or give the header in memory";
  return diagnostic.getLocation().isValid() ? "correct the source" : "correct the option";
}

} // namespace

void Messages::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                const clang::Diagnostic &diagnostic) {
  using Level = clang::DiagnosticsEngine::Level;
  constexpr size_t mostWarnings = 100, mostTextBytes = 1 << 20;
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  if (allText_.size() > mostTextBytes && (error_ || level < Level::Error))
    return;
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  Diagnostic found{BCR_OK, std::string(message), fixFor(diagnostic)};
  found.location = locationOf(diagnostic);
  std::string text = found.message + "\n";
  if (const std::optional<Location> &place = found.location) {
    found.message = compose("{0}:{1}:{2}: {3}", place->file, place->line, place->column, message);
    text = render(level, diagnostic, message, *language_);
  }
  allText_ += text;
  found.notes = {{"clang", StringRef(text).rtrim().str(), /*hasLines=*/true}};
  if (level >= Level::Error && !error_) {
    found.code = BCR_ERROR_SOURCE;
    error_ = std::move(found);
  } else if (level == Level::Warning && warnings_.size() < mostWarnings) {
    found.warningCode = BCR_WARNING_SOURCE;
    warnings_.push_back(std::move(found));
  } else if (level == Level::Note && !warnings_.empty() && warnings_.size() < mostWarnings) {
    warnings_.back().notes.front().text += "\n" + found.notes.front().text;
  }
}

std::optional<Diagnostic> Messages::error() const {
  std::optional<Diagnostic> whole = error_;
  if (whole)
    whole->notes.front().text = StringRef(allText_).rtrim().str();
  return whole;
}

} // namespace bcresolve::source
