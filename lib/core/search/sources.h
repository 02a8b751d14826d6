// The places to look, in order of precedence, and what is found in each.
#pragma once

#include "search/layouts.h"
#include "search/trace.h"

namespace bcresolve {

enum class SourceKind {
  /// A path from a flag or the API.
  Given,
  /// A variable that should name the bitcode folder.
  FolderVariable,
  /// A variable that should name the root of an install.
  RootVariable,
  /// A variable that lists prefixes, which need have nothing to do with ROCm.
  PrefixVariable,
  ToolOnPath,
  /// The prefix of the running program.
  OwnPrefix,
  /// A place where ROCm is usually installed.
  Usual,
  /// The copy that is installed with this library.
  BuiltIn
};

struct Source {
  SourceKind kind;
  /// The flag or variable, or a name for the place.
  std::string name;
  /// Given and BuiltIn: the path. PrefixVariable and Usual: the way from the value, or from the
  /// sysroot, to the places to search.
  std::string pattern = {};
  LayoutKinds layouts = AllLayouts;
  /// Given: the option that gave it.
  std::optional<Option> option = std::nullopt;

  /// Whether the user means it to name ROCm, so that a miss deserves a warning.
  bool isRocmVariable() const {
    return kind == SourceKind::FolderVariable || kind == SourceKind::RootVariable;
  }
};

/// Takes what `options` leaves unset from BCRESOLVE_BUILT_IN.
Error readBuiltInVariable(const System &system, SearchOptions &options);

std::vector<Source> sourcesInOrder(const SearchOptions &options);

/// Whether `name` is a variable whose only purpose is to name ROCm.
bool isRocmVariable(StringRef name);

struct Findings {
  /// A step with an install has yet to be judged.
  SearchTrace steps;
  /// For a ROCm variable: what is wrong with its value, as in VariableValue.
  std::vector<std::string> slips;
  /// For a ROCm variable that lies above several installs: their roots. None is among the steps.
  std::vector<std::string> ambiguousRoots;
};

Findings examine(const System &system, const Source &source);

} // namespace bcresolve
