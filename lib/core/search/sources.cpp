#include "search/sources.h"

#include "search/cmake_package.h"
#include "search/nearby.h"
#include "search/variable_value.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {
namespace {

constexpr const char *rocmTools[] = {"hipcc", "amdclang", "amdclang++", "hipconfig", "rocminfo"};

#define SPACK_PACKAGES "opt/spack/*/{,*}/{rocm-device-libs-*,llvm-amdgpu-*}"

std::vector<Source> standardSources() {
  using Kind = SourceKind;
  return {
      {Kind::FolderVariable, "HIP_DEVICE_LIB_PATH"},
      {Kind::FolderVariable, "DEVICE_LIB_PATH"},
      {Kind::RootVariable, "ROCM_PATH"},
      {Kind::RootVariable, "HIP_PATH"},
      {Kind::RootVariable, "ROCM_HOME"},
      {Kind::RootVariable, "ROCM_ROOT"},
      {Kind::PrefixVariable, "VIRTUAL_ENV"},
      {Kind::PrefixVariable, "CONDA_PREFIX"},
      {Kind::ToolOnPath, "PATH", "", NativeLayouts},
      {Kind::PrefixVariable, "AMDDeviceLibs_DIR"},
      {Kind::PrefixVariable, "CMAKE_PREFIX_PATH"},
      {Kind::PrefixVariable, "GUIX_ENVIRONMENT"},
      {Kind::PrefixVariable, "HIP_ROCCLR_HOME"},
      {Kind::Usual, "/opt/rocm", "opt/rocm"},
      {Kind::Usual, "/opt/rocm-*", "opt/{rocm-*,rocm*}"},
      {Kind::Usual, "/usr/local", "usr/local/{,rocm,rocm-*}", NativeLayouts},
      {Kind::Usual, "/usr", "usr", NativeLayouts},
      {Kind::PrefixVariable, "SPACK_ROOT", SPACK_PACKAGES},
      {Kind::Usual, "/opt/spack", "opt/spack/" SPACK_PACKAGES},
      {Kind::Usual, "/nix/store", "nix/store/*-rocm-device-libs-*"},
      {Kind::Usual, "/gnu/store", "gnu/store/*-rocm-device-libs-*"},
      // A package's private copy comes late: it may lack libraries and predate the chip.
      {Kind::PrefixVariable, "JAX_ROCM_PLUGIN_INTERNAL_BITCODE_PATH"},
      {Kind::OwnPrefix, "own prefix"},
      {Kind::PrefixVariable, "HOME", ".local", PythonLayouts},
      {Kind::Usual, "system Python", "usr/{local,}", PythonLayouts},
  };
}

bool looksLikeRocm(const System &system, StringRef place) {
  for (const char *marker : {".info/version", "bin/hipcc", "bin/rocminfo", "share/hip/version",
                             "lib/libamdhip64.so", "lib/libhsa-runtime64.so.1"})
    if (system.exists(joinPath(place, marker)))
      return true;
  return fileName(place).contains("rocm") &&
         (system.isDirectory(joinPath(place, "bin")) || system.isDirectory(joinPath(place, "lib")));
}

SearchStep unlistedStep(const Source &source, const std::string &place, StringRef folder,
                        std::error_code error) {
  SearchStep step{
      source.name, place, Outcome::Empty,
      error == System::tooManyEntries
          ? compose("{0} has more than the limit of {1} entries", folder, System::maxFolderEntries)
          : compose("cannot list {0}: {1}", folder, error.message())};
  step.listingError = error;
  return step;
}

/// The installs at or below `place`; if there is none, one step that says why.
SearchTrace searchPlace(const System &system, const Source &source, const std::string &place) {
  if (!system.isDirectory(place))
    return {{source.name, place, Outcome::Absent, system.exists(place) ? "not a folder" : ""}};

  SearchTrace steps;
  SearchStep empty{source.name, place, Outcome::Empty};
  const auto open = [&](const std::string &directory, const char *layout) {
    const auto install = openInstall(system, directory, source.option);
    if (!install && !empty.listingError)
      empty = unlistedStep(source, place, directory, install.getError());
    if (install && *install)
      steps.push_back({source.name, directory, Outcome::Usable, "", *install, layout});
  };
  if (source.layouts & NativeLayouts)
    open(place, "");
  for (const LayoutMatch &match : matchLayouts(system, place, source.layouts))
    open(match.directory, match.layout);
  if (steps.empty() && (source.layouts & NativeLayouts))
    for (const std::string &directory : foldersFromCMakePackage(system, place))
      open(directory, "AMDDeviceLibsConfig.cmake");
  if (!steps.empty())
    return steps;
  empty.looksLikeRocm = source.kind != SourceKind::BuiltIn && (source.layouts & NativeLayouts) &&
                        looksLikeRocm(system, place);
  return {empty};
}

bool foundAny(const SearchTrace &steps) {
  return steps.front().install != nullptr;
}

/// Every install in the prefixes beside `place`, or beside what it links to; empty if there is
/// none.
SearchTrace searchSiblings(const System &system, const Source &source, const std::string &place) {
  std::vector<std::string> siblings = siblingPrefixes(system, place);
  if (siblings.empty())
    siblings = siblingPrefixes(system, system.realPath(place));
  SearchTrace all;
  for (const std::string &sibling : siblings)
    if (const SearchTrace steps = searchPlace(system, source, sibling); foundAny(steps))
      llvm::append_range(all, steps);
  return all;
}

/// Looks a level or two above and below, and beside, a variable's `path`, which itself holds
/// nothing.
std::optional<SearchTrace> searchNearby(const System &system, const Source &source,
                                        const std::string &path, Findings &findings) {
  for (const std::string &root : enclosingRoots(path)) {
    SearchTrace steps = searchPlace(system, source, root);
    if (!foundAny(steps))
      continue;
    // Up to ROCm 5, HIP had a folder of its own in the root.
    if (source.name != "HIP_PATH" || fileName(path) != "hip" || !system.isDirectory(path))
      findings.slips.emplace_back(system.exists(path)
                                      ? "points too far down"
                                      : "does not exist, but a folder above it does");
    return steps;
  }

  std::optional<SearchTrace> only;
  std::vector<std::string> roots;
  std::set<std::string> seen;
  const auto searchEach = [&](const std::vector<std::string> &candidates) {
    for (const std::string &root : candidates) {
      if (llvm::any_of(roots, [&](StringRef found) { return isWithin(root, found); }))
        continue;
      SearchTrace steps = searchPlace(system, source, root);
      if (!foundAny(steps) || !seen.insert(steps.front().install->realDirectory).second)
        continue;
      roots.push_back(root);
      only = std::move(steps);
    }
  };
  searchEach(enclosedRoots(system, path));
  if (roots.empty()) {
    // No slip: it is how those package managers themselves set the variable.
    if (SearchTrace steps = searchSiblings(system, source, path); !steps.empty())
      return steps;
    searchEach(enclosedRootsOfAnyName(system, path));
  }
  if (roots.size() > 1) {
    llvm::append_range(findings.ambiguousRoots, roots);
    return std::nullopt;
  }
  if (only)
    findings.slips.emplace_back("points too far up");
  return only;
}

Findings examineRocmVariable(const System &system, const Source &source, StringRef text) {
  VariableValue value = readPathVariable(system, text);
  Findings findings{{}, std::move(value.slips), {}};
  if (value.paths.empty())
    findings.steps.push_back({source.name, "", Outcome::NotSet, "empty"});
  for (const std::string &path : value.paths) {
    SearchTrace steps = searchPlace(system, source, path);
    if (!foundAny(steps)) {
      steps = searchNearby(system, source, path, findings).value_or(steps);
    } else if (const Install &first = *steps.front().install;
               source.kind == SourceKind::FolderVariable && first.directory != path) {
      findings.slips.emplace_back("names a root where other tools expect the bitcode folder");
    } else if (source.kind == SourceKind::RootVariable && first.directory == path &&
               first.root != path) {
      findings.slips.emplace_back("names the bitcode folder where other tools expect the root");
    }
    llvm::append_range(findings.steps, steps);
  }
  return findings;
}

std::vector<std::string> rootsOfToolsOnPath(const System &system) {
  std::vector<std::string> roots;
  for (const std::string &folder : system.programFolders())
    for (const char *tool : rocmTools) {
      const std::string path = joinPath(folder, tool);
      if (!system.isExecutable(path))
        continue;
      std::string root = parentPath(parentPath(system.realPath(path)));
      for (const char *inner : {"llvm", "lib", "hip"})
        if (fileName(root) == inner)
          root = parentPath(root);
      // Every PATH has /usr/bin, which must not lead a search out of its sysroot.
      const bool leavesSysroot =
          !system.sysroot().empty() && (root == "/usr" || root == "/usr/local");
      if (!leavesSysroot && !llvm::is_contained(roots, root))
        roots.push_back(root);
    }
  return roots;
}

std::vector<std::string> placesOf(const System &system, const Source &source, Unlisted &unlisted) {
  if (source.kind == SourceKind::Given || source.kind == SourceKind::BuiltIn)
    return {system.absolute(source.pattern)};
  if (source.kind == SourceKind::ToolOnPath)
    return rootsOfToolsOnPath(system);
  if (source.kind == SourceKind::OwnPrefix)
    return prefixesOfProgram(system);
  if (source.kind == SourceKind::Usual)
    return expandPattern(system, system.builtIn("/"), source.pattern, &unlisted);
  std::vector<std::string> places;
  for (const std::string &prefix : readPathVariable(system, *system.variable(source.name)).paths)
    llvm::append_range(places, expandPattern(system, prefix, source.pattern, &unlisted));
  return places;
}

} // namespace

Error readBuiltInVariable(const System &system, SearchOptions &options) {
  const std::string value = system.variable("BCRESOLVE_BUILT_IN").value_or("");
  const std::string word = StringRef(value).trim(" \t\r\n\"'").lower();
  if (options.triesBuiltIn || word.empty())
    return Error::success();
  options.triesBuiltIn = isOneOf(word, {"1", "on", "yes", "true"});
  if (*options.triesBuiltIn || isOneOf(word, {"0", "off", "no", "false"}))
    return Error::success();
  return fail(BCR_ERROR_INVALID_ARGUMENT,
              compose("BCRESOLVE_BUILT_IN is {0}, which is neither 0 nor 1", quote(value)),
              "unset it or, to leave the built-in libraries out: export BCRESOLVE_BUILT_IN=0");
}

std::vector<Source> sourcesInOrder(const SearchOptions &options) {
  if (!options.deviceLibPath.empty())
    return {{SourceKind::Given, "--device-lib-path", options.deviceLibPath, AllLayouts,
             &Options::deviceLibPath}};
  if (!options.rocmPath.empty())
    return {{SourceKind::Given, "--rocm-path", options.rocmPath, AllLayouts, &Options::rocmPath}};
  std::vector<Source> sources = standardSources();
  if (!options.builtInRoot.empty() && options.triesBuiltIn.value_or(true))
    sources.push_back(
        {SourceKind::BuiltIn, builtInOrigin.str(), options.builtInRoot, NativeLayouts});
  return sources;
}

bool isRocmVariable(StringRef name) {
  return llvm::any_of(standardSources(), [&](const Source &source) {
    return source.name == name && source.isRocmVariable();
  });
}

Findings examine(const System &system, const Source &source) {
  Findings findings;
  if (source.isRocmVariable() || source.kind == SourceKind::PrefixVariable) {
    const std::optional<std::string> value = system.variable(source.name);
    if (!value) {
      findings.steps.push_back({source.name, "", Outcome::NotSet});
      return findings;
    }
    if (source.isRocmVariable())
      return examineRocmVariable(system, source, *value);
  }
  Unlisted unlisted;
  for (const std::string &place : placesOf(system, source, unlisted)) {
    const SearchTrace steps = searchPlace(system, source, place);
    llvm::append_range(findings.steps, steps);
    if (source.kind == SourceKind::ToolOnPath && !foundAny(steps))
      llvm::append_range(findings.steps, searchSiblings(system, source, place));
  }
  if (unlisted.error)
    findings.steps.push_back(
        unlistedStep(source, unlisted.folder, unlisted.folder, unlisted.error));
  if (findings.steps.empty()) {
    const bool isPath = source.kind == SourceKind::Usual && startsWith(source.name, "/");
    findings.steps.push_back({source.name, isPath ? system.builtIn(source.name) : "",
                              Outcome::Absent,
                              source.kind == SourceKind::ToolOnPath ? "no ROCm tool on it" : ""});
  }
  return findings;
}

} // namespace bcresolve
