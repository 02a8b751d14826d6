#pragma once

#include "link/closure.h"

namespace bcresolve {

/// One variant of a module (see variants.h), and what it needs.
struct Import {
  Settings settings;
  /// Null where the link goes without.
  std::shared_ptr<LibrarySet> libraries = {};
  Closure closure = {};
};

/// Copies the closures into `module` as internal definitions, and defines the control constants.
/// With several, the module's functions have their variants' marks.
void importClosures(llvm::Module &module, ArrayRef<Import> imports);

} // namespace bcresolve
