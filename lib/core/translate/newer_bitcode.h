// Makes bitcode of a later LLVM readable by an earlier one. AMD's compiler is always ahead of
// LLVM's releases, so this is the usual case and not a passing one.
//
// The file is copied record by record, and each is checked against what the reader knows
// (bitcode_differences.h). A function or variable that needs anything else loses its definition, so
// that it is refused by name if it is reached, and the rest still serves. Leaving the judgement to
// LLVM's reader was rejected: it takes an unknown constant for undef, skips unknown metadata, and
// cannot go on to another function after it has failed in one.
#pragma once

#include "support/diagnostic.h"

#include <llvm/ADT/StringMap.h>

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace bcresolve {

/// For an earlier reader the differences are not known, so it gets only files as old as itself.
inline constexpr unsigned oldestTranslatedReader = 19;

/// A global that is only declared in the translation.
struct Untranslated {
  /// Completes "it ...".
  std::string reason;
  /// Whether other modules could refer to its definition.
  bool isExported = false;
  /// Whether it must be kept even if nothing refers to it, as a kernel must.
  bool isRoot = false;
};

/// A module of which the function bodies are yet to be read.
struct LazyModule {
  /// What `module` reads from, if that is not the caller's bytes.
  std::unique_ptr<std::string> translation;
  std::unique_ptr<llvm::Module> module;
  /// By name.
  llvm::StringMap<Untranslated> untranslated;
  /// The file's own. The module has the target's.
  std::string dataLayout = {};
};

/// Its records change with every release, and no code depends on them.
enum class DebugInfo { Keep, Drop };

/// As loadLazily, but translates for this LLVM if it must. Fails with BCR_ERROR_INCOMPATIBLE_LLVM
/// or BCR_ERROR_DAMAGED_LIBRARY, naming `path`, and with the cause alone in the first note.
Expected<LazyModule> loadTranslated(StringRef bitcode, StringRef path, llvm::LLVMContext &context,
                                    DebugInfo debugInfo = DebugInfo::Drop);

/// A library as another program on LLVM `reader` can read it; nothing if it can as it is. To that
/// program, a function with no translation is an undefined symbol. Fails as loadTranslated does.
Expected<std::optional<std::string>> translatedFor(unsigned reader, StringRef bitcode,
                                                   StringRef path);

/// The major version of the LLVM that wrote `bitcode`; 0 if it does not say.
unsigned producerOf(StringRef bitcode);

/// The error for a library that LLVM `reader` can use no part of. `cause` may be empty.
Error tooNewFor(unsigned reader, unsigned producer, StringRef file, StringRef cause);

} // namespace bcresolve
