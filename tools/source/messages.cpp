#include "source/messages.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/FileManager.h>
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
                   clang::FullSourceLoc place, StringRef message,
                   const clang::LangOptions &language) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  Renderer(stream, language, diagnostic.getDiags()->getDiagnosticOptions())
      .emitDiagnostic(place, level, message, diagnostic.getRanges(), diagnostic.getFixItHints());
  return text;
}

std::optional<Location> locationOf(clang::FullSourceLoc place) {
  const clang::PresumedLoc shown =
      place.isValid() ? place.getFileLoc().getPresumedLoc() : clang::PresumedLoc();
  return shown.isValid()
             ? std::optional(Location{shown.getFilename(), shown.getLine(), shown.getColumn()})
             : std::nullopt;
}

/// What the source leaves open, clang finds only in our files after it. That is the source's end.
clang::FullSourceLoc placeOf(const clang::Diagnostic &diagnostic) {
  if (diagnostic.getLocation().isInvalid())
    return {};
  clang::SourceManager &sources = diagnostic.getSourceManager();
  const clang::FullSourceLoc place(diagnostic.getLocation(), sources);
  const std::optional<Location> shown = locationOf(place);
  if (!shown || !StringRef(shown->file).starts_with(ownFolder))
    return place;
  const auto entry = sources.getFileManager().getOptionalFileRef(sourcePath, false, false);
  const clang::FileID source = entry ? sources.translateFile(*entry) : clang::FileID();
  return source.isValid() && sources.getBufferDataOrNone(source)
             ? clang::FullSourceLoc(sources.getLocForEndOfFile(source), sources)
             : clang::FullSourceLoc();
}

std::string messageOf(const clang::Diagnostic &diagnostic, const SourceFiles &files) {
  llvm::SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  std::string message(text);
  for (unsigned index = 0; index < diagnostic.getNumArgs(); ++index)
    if (diagnostic.getArgKind(index) == clang::DiagnosticsEngine::ak_std_string)
      if (const std::string &path = diagnostic.getArgStdStr(index);
          StringRef(path).starts_with("/"))
        if (const size_t at = message.find(path); at != std::string::npos)
          message.replace(at, path.size(), files.shownName(path));
  return message;
}

const char *fixFor(const clang::Diagnostic &diagnostic, const std::optional<Location> &place) {
  if (diagnostic.getID() == clang::diag::err_pp_file_not_found)
    return "name the header's folder among the include folders, or give the header in memory";
  if (diagnostic.getID() == clang::diag::err_unsupported_bom)
    return "save it as UTF-8";
  if (place && place->file == namesFile)
    return "name one kernel or variable, and not an overloaded one; or close what the source "
           "leaves open";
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
  const std::string message = messageOf(diagnostic, files_);
  const clang::FullSourceLoc start = placeOf(diagnostic);
  Diagnostic found{BCR_OK, message, fixFor(diagnostic, locationOf(start))};
  found.location = locationOf(start);
  std::string text = found.message + "\n";
  if (const std::optional<Location> &place = found.location) {
    found.message = compose("{0}:{1}:{2}: {3}", place->file, place->line, place->column, message);
    text = render(level, diagnostic, start, message, *language_);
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
