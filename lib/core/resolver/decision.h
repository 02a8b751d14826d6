// A link against one install, worked out without touching the module.
#pragma once

#include "link/import.h"

namespace bcresolve {

class Decision {
public:
  /// `defaults` are the settings of a kernel that says nothing.
  Decision(const Settings &defaults, ArrayRef<FunctionChoices> variants,
           const LoweringPolicy &policy);

  /// Works out the closures. Each import must have its libraries.
  Error findClosures(const llvm::Module &module, StringRef name);
  /// Fills in `plan`. `hasModule` says whether closures have been found.
  Error planFiles(const std::shared_ptr<const Install> &install, bool hasModule,
                  Warnings &warnings);

  /// The first that any closure has; null if there is none.
  const Diagnostic *fault() const;
  bool usesHeap() const;
  std::vector<std::string> foreignSymbols() const;

  void applyTo(llvm::Module &module) const;

  /// With the settings of the first variant.
  Plan plan;
  std::vector<Import> imports;
  LoweringPolicy policy;
  bool lowers = false;

private:
  Error findClosuresOnce(const llvm::Module &module, StringRef name);
  /// The steps before the import.
  void prepare(llvm::Module &module) const;

  Settings defaults_;
  /// Whether the closures are those of the module without its dead code.
  bool erasesDeadCode_ = false;
};

} // namespace bcresolve
