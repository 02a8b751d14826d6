// Where each kind of install keeps its bitcode, relative to the place searched.
#pragma once

#include "support/system.h"

/// For `expandPattern`: from a prefix to the folder of its Python packages.
#define SITE_PACKAGES "{lib,lib64}/python3*/{site-packages,dist-packages}/"

namespace bcresolve {

enum LayoutKinds : unsigned {
  /// ROCm itself, or a distribution's build of it.
  NativeLayouts = 1,
  /// A Python package that brings its own copy.
  PythonLayouts = 2,
  AllLayouts = NativeLayouts | PythonLayouts
};

struct LayoutMatch {
  std::string directory;
  const char *layout;
};

/// The folders below `place` that have the shape of a layout, best first. They may be empty.
std::vector<LayoutMatch> matchLayouts(const System &system, StringRef place, LayoutKinds kinds);

/// The root of the install whose bitcode is in `directory`; `directory` if no layout fits.
std::string installRootOf(StringRef directory);

struct Unlisted {
  std::string folder;
  std::error_code error;
};

/// The folders that `pattern` leads to from `base`. A component is a name, a name with `*` (whose
/// matches come highest version first), or alternatives `{a,b}`, of which one may be empty.
/// Only folders that a `*` stands in are listed, so no tree is ever walked. If a limit prevents
/// that, `unlisted` says so.
std::vector<std::string> expandPattern(const System &system, StringRef base, StringRef pattern,
                                       Unlisted *unlisted = nullptr);

} // namespace bcresolve
