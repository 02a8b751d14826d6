#include "export/install_details.h"

#include "search/layouts.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

using Version = std::optional<std::string>;

/// The numbers that `text` starts with: "6.4.3-128" gives "6.4.3". Needs at least MAJOR.MINOR.
Version leadingVersion(StringRef text) {
  const StringRef version =
      text.take_while([](char c) { return llvm::isDigit(c) || c == '.'; }).rtrim('.');
  const std::vector<StringRef> fields = splitAt(version, '.');
  if (fields.size() < 2 || llvm::is_contained(fields, ""))
    return std::nullopt;
  return llvm::join(ArrayRef<StringRef>(fields).take_front(3), ".");
}

/// Reads PREFIX_MAJOR, _MINOR and, if wanted, _PATCH from "NAME=1" or "#define NAME 1" lines.
Version versionFromFields(const System &system, StringRef path, StringRef prefix, size_t count) {
  const std::string contents = system.readText(path).value_or("");
  std::vector<std::string> fields;
  for (const char *field : {"_MAJOR", "_MINOR", "_PATCH"})
    for (StringRef line : textLines(contents)) {
      line.consume_front("#define");
      line = line.ltrim();
      if (fields.size() < count && line.consume_front(prefix) && line.consume_front(field))
        fields.push_back(line.ltrim(" \t=").take_while(llvm::isDigit).str());
    }
  return leadingVersion(llvm::join(fields, "."));
}

/// The version in a name such as "rocm-6.4.3" or "rocm-device-libs-6.4.3-h1234.json".
Version versionAfter(StringRef name, StringRef label) {
  return name.contains(label) ? leadingVersion(name.rsplit(label).second) : std::nullopt;
}

Version versionFromEntry(const System &system, StringRef folder, StringRef label) {
  if (const auto names = system.list(folder))
    for (const std::string &name : *names)
      if (Version version = versionAfter(name, label))
        return version;
  return std::nullopt;
}

Version versionFromDpkg(const System &system) {
  const std::string status = system.readText(system.builtIn("/var/lib/dpkg/status")).value_or("");
  const StringRef entry =
      StringRef(status).split("Package: rocm-device-libs").second.split("\n\n").first;
  return entry.contains(" ok installed") ? versionAfter(entry, "\nVersion: ") : std::nullopt;
}

Version versionOfRoot(const System &system, const std::string &root) {
  const auto at = [&](const char *name) { return joinPath(root, name); };
  // A package manager's record comes first: in its prefix, other files are other packages'.
  if (Version version = versionFromEntry(system, at("conda-meta"), "rocm-device-libs-"))
    return version;
  if (root == system.realPath(system.builtIn("/usr")))
    if (Version version = versionFromDpkg(system))
      return version;
  const std::string info = system.readText(at(".info/version")).value_or("");
  if (const auto lines = textLines(info); !lines.empty() && leadingVersion(lines.front()))
    return leadingVersion(lines.front());
  for (const char *header : {"include/rocm-core/rocm_version.h", "include/rocm_version.h"})
    if (Version version = versionFromFields(system, at(header), "ROCM_VERSION", 3))
      return version;
  for (const char *label : {"rocm-", "core-", "core-asan-", "rocm-device-libs-", "llvm-amdgpu-"})
    if (Version version = versionAfter(fileName(root), label))
      return version;
  if (startsWith(fileName(root), "_rocm_sdk_"))
    if (Version version = versionFromEntry(system, parentPath(root), "rocm_sdk_core-"))
      return version;
  // HIP's third field is a build number.
  for (const char *file : {"share/hip/version", "bin/.hipVersion"})
    if (Version version = versionFromFields(system, at(file), "HIP_VERSION", 2))
      return version;
  return fileName(parentPath(root)) == "rocm" ? leadingVersion(fileName(root)) : std::nullopt;
}

/// The LLVM major in "ld.lld-19" or "/usr/lib/llvm-19/bin/lld"; 0 if the path does not tell.
unsigned linkerMajor(StringRef path) {
  for (const char *label : {"lld-", "llvm-", "llvm/", "llvm"})
    if (const auto major = parseUnsigned(path.rsplit(label).second.take_while(llvm::isDigit)))
      return *major;
  return 0;
}

std::optional<LinkerProgram> newestLinkerOnPath(const System &system) {
  std::optional<LinkerProgram> newest;
  unsigned newestMajor = 0;
  for (const std::string &folder : system.programFolders()) {
    const auto names = system.list(folder);
    for (StringRef name : names ? *names : std::vector<std::string>()) {
      if (name != "ld.lld" && !startsWith(name, "ld.lld-"))
        continue;
      const std::string path = joinPath(folder, name);
      const unsigned major = linkerMajor(name == "ld.lld" ? system.realPath(path) : name.str());
      if (system.isExecutable(path) && (!newest || major > newestMajor)) {
        newest = LinkerProgram{path, false};
        newestMajor = major;
      }
    }
  }
  return newest;
}

} // namespace

std::optional<std::string> findRocmVersion(const System &system, const Install &install) {
  // /opt/rocm/amdgcn may be a link into one of several versioned roots.
  if (Version version = versionOfRoot(system, installRootOf(install.realDirectory)))
    return version;
  return versionOfRoot(system, system.realPath(install.root));
}

std::string describeInstall(const System &system, const Install &install) {
  const Version version = findRocmVersion(system, install);
  StringRef producer = install.ocml.producer;
  producer.consume_front("LLVM");
  return compose("{0}, built by LLVM {1}, {2}",
                 version ? "ROCm " + *version : "unknown ROCm version", producer,
                 install.isBundle() ? "no control files"
                                    : compose("{0} targets", install.targets().size()));
}

std::optional<LinkerProgram> findLinker(const System &system, const Install &install) {
  for (const std::string &directory : {install.directory, install.realDirectory}) {
    const std::string root = installRootOf(directory);
    for (std::string folder = directory;; folder = parentPath(folder)) {
      for (const char *name :
           {"llvm/bin/ld.lld", "lib/llvm/bin/ld.lld", "hcc/bin/ld.lld", "bin/ld.lld"}) {
        const std::string path = joinPath(folder, name);
        // The distribution's default lld is not ROCm's, and may be too old for its objects.
        if (path != system.builtIn("/usr/bin/ld.lld") && system.isExecutable(path))
          return LinkerProgram{path, true};
      }
      if (folder.size() <= root.size())
        break;
    }
  }
  return newestLinkerOnPath(system);
}

} // namespace bcresolve
