// The GPU code that a file holds, or points to.
#pragma once

#include "checks/verdict.h"
#include "driver/driver.h"
#include "object/bundle.h"
#include "object/code_object.h"

namespace bcresolve {

struct Contents {
  Bundle bundle;
  /// An entry that is bitcode counts as a relocatable object.
  std::vector<CodeObjectFacts> objects = {};
  /// One for each kind of code.
  std::vector<Check> checks = {};
};

/// Fails if the file is damaged, or has nothing for an AMD GPU.
Expected<Contents> readContents(const Driver &driver, const Input &file);

/// Whether the archives that `file` names are there: for `device`, or if that is null for any.
Check findKpack(const System &system, const Input &file, ArrayRef<std::string> paths,
                const TargetId *device);

/// Of each code object, or only those for `target`.
Expected<std::string> disassemble(const Driver &driver, const Input &file, StringRef target);

} // namespace bcresolve
