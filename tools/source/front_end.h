// clang's part: from source to bitcode that no pass has touched.
//
// The main file includes the headers, and then one more name. When clang asks for that, all that
// jobs share has been parsed, so the process forks there for each. A precompiled header was
// rejected: clang's deferred diagnostics load many of its declarations again.
#pragma once

#include "protocol/source_messages.h"

#include <set>

namespace bcresolve::source {

/// What a fork gives back.
struct Outcome {
  std::optional<Diagnostic> error = {};
  /// Whether the error came before the source's first line.
  bool isOfPrelude = false;
  /// The job's macros that the headers mention. If there are any, nothing was compiled.
  std::set<std::string> mentionedMacros = {};
  CompiledSource compiled = {};
  unsigned errorCount = 0;
};

/// Such as "N" for "N=4" or "N(x)=x".
StringRef macroName(StringRef definition);

/// `takeJob` is called once, and may fork. `earlyDefines` come before the headers.
Outcome compileSource(const Prelude &prelude, StringRef hipHeader,
                      ArrayRef<std::string> earlyDefines, llvm::function_ref<Input()> takeJob);

} // namespace bcresolve::source

template <> struct bcresolve::Fields<bcresolve::source::Outcome> {
  template <typename Self> static auto of(Self &self) {
    return std::tie(self.error, self.isOfPrelude, self.mentionedMacros, self.compiled,
                    self.errorCount);
  }
};
