#include "search/layouts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace bcresolve {
namespace {

struct Layout {
  const char *name;
  /// From the place searched to the install's root, where the two differ.
  const char *toRoot;
  const char *toBitcode;
  LayoutKinds kind = NativeLayouts;
};

#define RESOURCE_DIR "{lib,lib64}/clang/*/{,lib,lib64}/amdgcn/bitcode"

constexpr Layout layouts[] = {
    {"AMD 3.9 and later, Arch, Nix, Guix", "", "amdgcn/bitcode"},
    {"TheRock tarball", "", "{lib,}/llvm/amdgcn/bitcode"},
    {"AMD 6 and 7", "", "{lib,}/llvm/" RESOURCE_DIR},
    {"TheRock packages", "{core,core-*}", "{,lib}/{,llvm}/amdgcn/bitcode"},
    {"conda, Gentoo, Fedora 36", "", "{lib,lib64}/amdgcn/bitcode"},
    {"Fedora 42, openSUSE, later Debian", "", "{lib64,lib}/rocm/llvm/" RESOURCE_DIR},
    {"Fedora's versioned packages", "{lib64,lib}/rocm/rocm-*", "{,lib}/llvm/" RESOURCE_DIR},
    {"Debian 13, Ubuntu 24.04", "", "{lib,lib64}/{llvm-*,llvm*}/" RESOURCE_DIR},
    {"clang resource folder, Fedora 40, Spack", "", RESOURCE_DIR},
    {"Debian 12", "", "lib/*-linux-gnu/amdgcn/bitcode"},
    {"Debian's ROCm 4.5", "", "share/amdgcn"},
    {"AMD up to 3.8", "", "lib"},
    {"ROCclr", "", "lib/bitcode"},
    {"AMD 2 OpenCL", "", "opencl/lib/x86_64/bitcode"},
    {"AMD 2 HCC", "", "{hcc,}/{,rocdl}/lib"},
    {"TheRock wheel", SITE_PACKAGES "{_rocm_sdk_core*,_rocm_sdk_devel*}", "lib/llvm/amdgcn/bitcode",
     PythonLayouts},
    {"Triton", SITE_PACKAGES "triton/{backends,third_party}/{amd,hip,rocm}",
     "{,backend}/lib/{,bitcode}", PythonLayouts},
    {"Triton's sources", "third_party/amd", "backend/lib", PythonLayouts},
    {"IREE", SITE_PACKAGES "iree/compiler/_mlir_libs", "iree_platform_libs/rocm", PythonLayouts},
    {"JAX plugin", SITE_PACKAGES "{jax_plugins,jaxlib}/*rocm*", "{,rocm}/amdgcn/bitcode",
     PythonLayouts},
};

std::vector<StringRef> alternatives(StringRef component) {
  if (component.consume_front("{") && component.consume_back("}"))
    return splitAt(component, ',');
  return {component};
}

/// What the last `*` of `pattern` stood for, if `name` matches.
std::optional<StringRef> matchName(StringRef pattern, StringRef name) {
  const std::vector<StringRef> literals = splitAt(pattern, '*');
  if (literals.size() == 1)
    return name == pattern ? std::optional(name) : std::nullopt;
  if (!name.consume_front(literals.front()) || !name.consume_back(literals.back()))
    return std::nullopt;
  for (StringRef literal : ArrayRef<StringRef>(literals).drop_front().drop_back()) {
    const size_t start = name.find(literal);
    if (start == StringRef::npos)
      return std::nullopt;
    name = name.drop_front(start + literal.size());
  }
  return name;
}

std::vector<std::string> namesMatching(ArrayRef<std::string> listing, StringRef pattern) {
  const StringRef prefix = pattern.split('*').first;
  const StringRef suffix = pattern.rsplit('*').second;
  std::vector<std::string> names;
  for (const std::string &name : listing)
    if (startsWith(name, prefix) && endsWith(name, suffix) && matchName(pattern, name))
      names.push_back(name);
  llvm::sort(names, [&](const std::string &left, const std::string &right) {
    const StringRef leftVersion = *matchName(pattern, left);
    const StringRef rightVersion = *matchName(pattern, right);
    // "core-asan-7.9" and "rocm-old" come after every plain version.
    const auto isNumber = [](StringRef text) { return !text.empty() && llvm::isDigit(text[0]); };
    if (isNumber(leftVersion) != isNumber(rightVersion))
      return isNumber(leftVersion);
    return leftVersion == rightVersion ? left < right : versionLess(rightVersion, leftVersion);
  });
  return names;
}

/// What is left of `path` when the most that `components` can match is taken off its end.
std::optional<std::string> stripSuffix(const std::string &path, ArrayRef<StringRef> components) {
  if (components.empty())
    return path;
  std::optional<std::string> shortest;
  for (StringRef alternative : alternatives(components.back())) {
    if (!alternative.empty() && !matchName(alternative, fileName(path)))
      continue;
    auto rest = stripSuffix(alternative.empty() ? path : parentPath(path), components.drop_back());
    if (rest && (!shortest || rest->size() < shortest->size()))
      shortest = std::move(rest);
  }
  return shortest;
}

/// Asks the file system each question once: most layouts start with the same few folders.
class Expander {
public:
  Expander(const System &system, Unlisted *unlisted) : system_(system), unlisted_(unlisted) {}

  std::vector<std::string> expand(StringRef base, StringRef pattern) {
    std::vector<std::string> folders = {base.str()};
    for (StringRef component : splitAt(pattern, '/')) {
      std::vector<std::string> next;
      llvm::StringSet<> seen;
      for (const std::string &folder : folders)
        for (StringRef alternative : alternatives(component))
          for (const std::string &name : candidates(folder, alternative)) {
            std::string path = joinPath(folder, name);
            if ((name.empty() || isDirectory(path)) && seen.insert(path).second)
              next.push_back(std::move(path));
          }
      folders = std::move(next);
    }
    return folders;
  }

private:
  std::vector<std::string> candidates(StringRef folder, StringRef pattern) {
    if (!pattern.contains('*'))
      return {pattern.str()};
    const auto [entry, isNew] = listings_.try_emplace(folder);
    if (isNew) {
      auto names = system_.list(folder);
      if (names)
        entry->second = std::move(*names);
      else if (const std::error_code error = names.getError();
               unlisted_ && (error == System::tooManyEntries || isShortage(error)))
        *unlisted_ = {folder.str(), error};
    }
    return namesMatching(entry->second, pattern);
  }

  bool isDirectory(StringRef path) {
    const auto [entry, isNew] = directories_.try_emplace(path);
    if (isNew)
      entry->second = system_.isDirectory(path);
    return entry->second;
  }

  const System &system_;
  Unlisted *unlisted_;
  llvm::StringMap<std::vector<std::string>> listings_;
  llvm::StringMap<bool> directories_;
};

} // namespace

std::vector<std::string> expandPattern(const System &system, StringRef base, StringRef pattern,
                                       Unlisted *unlisted) {
  return Expander(system, unlisted).expand(base, pattern);
}

std::vector<LayoutMatch> matchLayouts(const System &system, StringRef place, LayoutKinds kinds) {
  std::vector<LayoutMatch> matches;
  llvm::StringSet<> seen;
  Expander expander(system, nullptr);
  for (const Layout &layout : layouts) {
    if (!(layout.kind & kinds))
      continue;
    const std::string pattern = compose("{0}/{1}", layout.toRoot, layout.toBitcode);
    for (std::string &directory : expander.expand(place, pattern))
      if (seen.insert(directory).second)
        matches.push_back({std::move(directory), layout.name});
  }
  return matches;
}

std::string installRootOf(StringRef directory) {
  std::string root = directory.str();
  for (const Layout &layout : layouts) {
    auto candidate = stripSuffix(directory.str(), splitAt(layout.toBitcode, '/'));
    if (candidate && candidate->size() < root.size() &&
        stripSuffix(*candidate, splitAt(layout.toRoot, '/')))
      root = std::move(*candidate);
  }
  return root;
}

} // namespace bcresolve
