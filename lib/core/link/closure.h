// What one module needs of one install. Everything that can go wrong with a link is found here,
// before the module is touched.
#pragma once

#include "libraries/library_set.h"
#include "link/foreign_symbols.h"
#include "link/lowering.h"

namespace bcresolve {

struct Closure {
  Reach reach;
  /// The definitions to copy into the module.
  std::vector<const Symbol *> definitions;
  /// Those of them that code added after the link will call, and that must not be optimised away.
  std::vector<const Symbol *> keptAlive;
  /// The constants that the files refer to and the module does not define.
  std::vector<const ControlSymbol *> controls;
  /// Declarations that the libraries define under another name, and that name.
  std::map<std::string, std::string> renamed;
  /// Names that the module needs and that are not the device libraries' business.
  std::vector<std::string> foreignSymbols;
  /// An undefined symbol, a call of the wrong type, or a function that the chip cannot run.
  /// Kept as data because a missing file, which the plan reports, is the better explanation.
  std::optional<Diagnostic> fault;
};

/// The globals that `module` uses and, once lowered, leaves to a linker.
std::vector<const llvm::GlobalValue *> undefinedGlobals(const llvm::Module &module,
                                                        const Lowering &lowering);

/// Whether only a device library can be meant to define `name`.
bool isDeviceLibraryName(StringRef name);

/// Whether `module` has a definition of `symbol` that the libraries must use in place of theirs.
bool isOverridden(const Symbol &symbol, const llvm::Module &module);

/// With a `variant`, only for the functions that are marked with it.
Expected<Closure> computeClosure(const llvm::Module &module, StringRef moduleName,
                                 const Lowering &lowering, LibrarySet &libraries,
                                 std::optional<unsigned> variant = std::nullopt);

} // namespace bcresolve
