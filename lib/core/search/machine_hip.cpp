#include "search/machine_hip.h"

#include "search/layouts.h"
#include "search/variable_value.h"

namespace bcresolve {
namespace {

constexpr llvm::StringLiteral hipFileName = "libamdhip64.so";

std::optional<MachineHip> describeHip(const System &system, StringRef path) {
  const std::string real = system.realPath(path);
  const std::vector<StringRef> fields = splitAt(StringRef(real).rsplit(".so.").second, '.');
  const std::optional<unsigned> major = fields.empty() ? std::nullopt : parseUnsigned(fields[0]);
  if (!major)
    return std::nullopt;
  return MachineHip{real, *major, fields.size() > 1 ? parseUnsigned(fields[1]) : std::nullopt};
}

std::vector<std::string> hipFolders(const System &system, const Install &install) {
  std::vector<std::string> folders;
  const auto add = [&](StringRef base, StringRef pattern) {
    llvm::append_range(folders, expandPattern(system, base, pattern));
  };
  const auto pathsIn = [&](const char *variable) {
    return readPathVariable(system, system.variable(variable).value_or("")).paths;
  };
  add(install.root, "{lib,lib64}");
  for (const char *variable : {"HIP_PATH", "ROCM_PATH", "CONDA_PREFIX"})
    for (const std::string &root : pathsIn(variable))
      add(root, "{lib,lib64}");
  llvm::append_range(folders, pathsIn("LD_LIBRARY_PATH"));
  for (const char *pattern : {"opt/rocm/lib", "usr/lib/*-linux-gnu", "usr/{lib64,lib}"})
    add(system.builtIn("/"), pattern);
  return folders;
}

} // namespace

std::optional<MachineHip> findMachineHip(const System &system, StringRef named,
                                         const Install &install) {
  if (!named.empty())
    return describeHip(system, named);
  for (const std::string &folder : hipFolders(system, install))
    for (const char *suffix : {".7", ".6", ".5", ""})
      if (const std::string path = joinPath(folder, hipFileName.str() + suffix);
          system.exists(path))
        return describeHip(system, path);
  return std::nullopt;
}

} // namespace bcresolve
