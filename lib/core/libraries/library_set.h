// The libraries of one install, specialised for one set of settings, in a context of their own.
// A function is read, folded and given its attributes once, when a module first reaches it.
#pragma once

#include "libraries/target_attributes.h"
#include "plan/plan.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <shared_mutex>

namespace llvm {
class BasicBlock;
class GlobalValue;
class LLVMContext;
} // namespace llvm

namespace bcresolve {

/// Why a symbol cannot be linked for this target.
struct Obstacle {
  enum class Kind {
    /// The code is sound, and the chip cannot run it.
    ChipLacks,
    /// This LLVM, or the copier, cannot take the code.
    Unreadable,
    /// The code is sound, and needs a later LLVM.
    TooNew
  };
  Kind kind;
  /// Completes "it ...".
  std::string text;
};

/// A node of the libraries' reference graph. Once handed out, it and all it reaches are final.
struct Symbol {
  /// Empty for the nameless helpers inside a library.
  std::string name;
  /// Null for a control constant, and for a name that no library defines.
  llvm::GlobalValue *definition = nullptr;
  Library library = Library::Ocml;
  const ControlSymbol *control = nullptr;
  /// Whether a module that defines the same name takes its place.
  bool isExported = true;

  /// What the file refers to, and so what a plain linker would need.
  std::vector<const Symbol *> mentions;
  /// What is still referred to once the controls are folded.
  std::vector<const Symbol *> uses;
  /// A function's blocks, each after those that dominate it.
  std::vector<const llvm::BasicBlock *> blockOrder;
  std::optional<Obstacle> obstacle;
};

/// The library that `name` belongs to by its prefix, as "__ocml_" does to ocml.
std::optional<Library> homeLibrary(StringRef name);

/// Safe to share between threads.
class LibrarySet {
public:
  LibrarySet(System system, std::shared_ptr<const Install> install, const Settings &settings);
  ~LibrarySet();

  const Install &install() const { return *install_; }
  const Settings &settings() const { return settings_; }
  /// Of the settings.
  const std::string &identity() const { return identity_; }
  const TargetAttributes &attributes() const { return attributes_; }

  /// Null if no library defines `name` and it is not a control constant.
  Expected<const Symbol *> find(StringRef name);

  /// The names that `library` exports; none if the install lacks it.
  Expected<std::vector<std::string>> exportsOf(Library library);

  /// Hold this while reading a definition's IR, and call neither method above meanwhile: reading
  /// more of a library changes the context that they all share.
  std::shared_lock<std::shared_mutex> lockForReading() const { return std::shared_lock(mutex_); }

  /// The symbol behind a global that a definition refers to. Needs the lock.
  const Symbol *symbolOf(const llvm::GlobalValue &global) const { return byValue_.lookup(&global); }

private:
  struct Loaded;

  /// Every change goes through this.
  template <typename Result, typename Change> Expected<Result> update(Change change);
  Expected<const Symbol *> lookUpAndPrepare(StringRef name);
  /// Null if the install lacks `library`, or if its names do not include `wanted`.
  Expected<llvm::Module *> moduleOf(Library library, StringRef wanted);
  const Loaded &loadedOf(Library library) const;
  Expected<Symbol *> lookUp(StringRef name);
  Expected<Symbol *> symbolFor(llvm::GlobalValue &global, Library library);
  Symbol &addDefinition(llvm::GlobalValue &definition, Library library);
  Error prepare(Symbol &symbol);
  Error specialise(Symbol &symbol, llvm::Function &function);
  Error collectReferences(Symbol &symbol, std::vector<const Symbol *> &references);

  const System system_;
  const std::shared_ptr<const Install> install_;
  const Settings settings_;
  const std::string identity_ = settings_.identity();
  const TargetAttributes attributes_;

  mutable std::shared_mutex mutex_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::array<std::unique_ptr<Loaded>, allLibraries.size()> loaded_;
  std::deque<Symbol> symbols_;
  std::vector<Symbol *> unprepared_;
  llvm::StringMap<Symbol *> byName_;
  llvm::DenseMap<const llvm::GlobalValue *, Symbol *> byValue_;
  /// Set once a library has failed part-way, after which the graph is incomplete.
  std::optional<Diagnostic> failure_;
};

} // namespace bcresolve
