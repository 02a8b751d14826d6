// The HIP runtime that this machine's programs would load, judged by its file's name: loading it
// takes long, and can crash a process that has its own LLVM.
#pragma once

#include "search/install.h"

namespace bcresolve {

struct MachineHip {
  std::string path;
  unsigned major = 0;
  /// The name of the file in a Python package has none.
  std::optional<unsigned> minor;
};

/// Those that come before the dynamic loader's own choice, in order: beside `install`, which may be
/// null; where a variable points; and in the wheels of the Python environment.
std::vector<std::string> preferredHipLibraries(const System &system, const Install *install);

/// `named` is a library that the user has chosen, or empty. Nothing if there is no HIP, or its name
/// has no version.
std::optional<MachineHip> findMachineHip(const System &system, StringRef named,
                                         const Install &install);

} // namespace bcresolve
