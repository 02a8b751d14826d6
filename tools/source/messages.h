// clang's diagnostics, as ours.
#pragma once

#include "source/files.h"
#include "support/diagnostic.h"

#include <clang/Basic/Diagnostic.h>

namespace bcresolve::source {

class Messages final : public clang::DiagnosticConsumer {
public:
  explicit Messages(const SourceFiles &files) : files_(files) {}

  /// The first error, with the text of all that clang has said.
  std::optional<Diagnostic> error() const;
  const Warnings &warnings() const { return warnings_; }

  void BeginSourceFile(const clang::LangOptions &language,
                       const clang::Preprocessor * /*preprocessor*/) override {
    language_ = &language;
  }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override;

private:
  const SourceFiles &files_;
  const clang::LangOptions *language_ = nullptr;
  std::optional<Diagnostic> error_;
  Warnings warnings_;
  std::string allText_;
};

} // namespace bcresolve::source
