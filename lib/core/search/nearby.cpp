#include "search/nearby.h"

#include "search/layouts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

bool isPartOfInstall(StringRef path) {
  static constexpr const char *parts[] = {"amdgcn", "bin",    "bitcode", "cmake",         "hcc",
                                          "hip",    "hipcc",  "include", "lib",           "lib64",
                                          "llvm",   "opencl", "share",   "AMDDeviceLibs", "clang"};
  const StringRef name = fileName(path);
  const std::string parent = fileName(parentPath(path)).str();
  return llvm::is_contained(parts, name) || endsWith(name, ".bc") || endsWith(name, ".so") ||
         name.contains(".so.") || parent == "bin" || StringRef(parent).contains_insensitive("rocm");
}

bool beginsAsLayout(const System &system, StringRef folder) {
  for (const char *name : {"amdgcn", "lib", "lib64", "llvm", "core", "ocml.bc", "ocml.amdgcn.bc"})
    if (system.exists(joinPath(folder, name)))
      return true;
  return false;
}

/// The "6.4.3" of "hip-6.4.3-HASH", "HASH-clr-6.4.3" or "6.4.3-GCCcore-13"; empty if there is none.
StringRef versionIn(StringRef name) {
  for (StringRef field : splitAt(name, '-'))
    if (field.contains('.') && llvm::isDigit(field.front()))
      return field;
  return {};
}

} // namespace

std::vector<std::string> enclosingRoots(StringRef path) {
  constexpr size_t maxLevels = 4;
  std::vector<std::string> roots;
  for (std::string current = path.str(); roots.size() < maxLevels && isPartOfInstall(current);) {
    current = parentPath(current);
    if (current == "/")
      break;
    roots.push_back(current);
  }
  return roots;
}

std::vector<std::string> enclosedRoots(const System &system, StringRef path) {
  std::vector<std::string> roots;
  const bool namesRocm = fileName(path).contains_insensitive("rocm");
  if (namesRocm)
    roots = expandPattern(system, path, "*");
  llvm::append_range(roots, expandPattern(system, path, "{,opt}/{*rocm*,bitcode}/{,*}"));
  return roots;
}

std::vector<std::string> enclosedRootsOfAnyName(const System &system, StringRef path) {
  std::vector<std::string> roots;
  std::vector<std::string> parents = {path.str()};
  size_t entries = 0;
  for (int level = 0; level < 2; ++level) {
    std::vector<std::string> folders;
    for (const std::string &parent : parents) {
      auto names = system.list(parent);
      // One folder of data must not use up the share of those after it.
      if (!names || (level > 0 && names->size() > mostEnclosedEntries / 4))
        continue;
      llvm::sort(*names, versionLess);
      for (const std::string &name : *names) {
        if (++entries > mostEnclosedEntries)
          return roots;
        if (std::string folder = joinPath(parent, name); system.isDirectory(folder)) {
          if (beginsAsLayout(system, folder))
            roots.push_back(folder);
          folders.push_back(std::move(folder));
        }
      }
    }
    parents = std::move(folders);
  }
  return roots;
}

std::vector<std::string> siblingPrefixes(const System &system, StringRef prefix) {
  const StringRef name = fileName(prefix);
  const StringRef version = versionIn(name);
  if (!system.isDirectory(prefix) ||
      (version.empty() && !system.exists(joinPath(prefix, "bin/hipcc"))))
    return {};
  std::vector<std::string> siblings;
  if (!version.empty() && startsWith(name, version))
    siblings = expandPattern(system, parentPath(parentPath(prefix)),
                             "{rocm-device-libs,llvm-amdgpu,ROCm-LLVM}/*");
  else
    siblings = expandPattern(system, parentPath(prefix), "{*rocm-device-libs*,llvm-amdgpu*}");
  const auto rank = [&](StringRef path) { return versionIn(fileName(path)); };
  llvm::sort(siblings, [&](StringRef left, StringRef right) {
    if (rank(left) == rank(right))
      return left < right;
    return rank(right) != version &&
           (rank(left) == version || versionLess(rank(right), rank(left)));
  });
  return siblings;
}

std::vector<std::string> prefixesOfProgram(const System &system) {
  std::vector<std::string> prefixes;
  for (const std::string &program : system.place().programPaths) {
    const std::string path = system.absolute(program);
    // A wheel's own programs lie among its modules.
    std::string prefix = StringRef(path).rsplit("/lib/python3").first.str();
    if (prefix == path && fileName(parentPath(path)) != "bin")
      continue;
    if (prefix == path)
      prefix = parentPath(parentPath(path));
    if (isWithin(prefix, system.builtIn("/")) && !llvm::is_contained(prefixes, prefix))
      prefixes.push_back(std::move(prefix));
  }
  return prefixes;
}

} // namespace bcresolve
