#include "search/machine_hip.h"

#include "search/layouts.h"
#include "search/nearby.h"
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

std::vector<std::string> pathsIn(const System &system, const char *variable) {
  return readPathVariable(system, system.variable(variable).value_or("")).paths;
}

void addHipIn(const System &system, StringRef base, StringRef pattern,
              std::vector<std::string> &found) {
  for (const std::string &folder : expandPattern(system, base, pattern))
    for (const char *suffix : {".7", ".6", ".5", ""})
      if (std::string path = joinPath(folder, hipFileName.str() + suffix); system.exists(path)) {
        found.push_back(std::move(path));
        break;
      }
}

} // namespace

std::vector<std::string> preferredHipLibraries(const System &system, const Install *install) {
  std::vector<std::string> found;
  if (install)
    addHipIn(system, install->root, "{lib,lib64}", found);
  for (const char *variable : {"HIP_PATH", "ROCM_PATH"})
    for (const std::string &root : pathsIn(system, variable))
      addHipIn(system, root, "{lib,lib64}", found);
  std::vector<std::string> prefixes = pathsIn(system, "VIRTUAL_ENV");
  llvm::append_range(prefixes, pathsIn(system, "CONDA_PREFIX"));
  llvm::append_range(prefixes, prefixesOfProgram(system));
  for (const std::string &prefix : prefixes)
    addHipIn(system, prefix, SITE_PACKAGES "{_rocm_sdk_core*,torch}/lib", found);
  for (const std::string &prefix : pathsIn(system, "CONDA_PREFIX"))
    addHipIn(system, prefix, "{lib,lib64}", found);
  return found;
}

std::optional<MachineHip> findMachineHip(const System &system, StringRef named,
                                         const Install &install) {
  if (!named.empty())
    return describeHip(system, named);
  std::vector<std::string> found = preferredHipLibraries(system, &install);
  for (const std::string &folder : pathsIn(system, "LD_LIBRARY_PATH"))
    addHipIn(system, folder, "", found);
  for (const char *pattern : {"opt/rocm/lib", "usr/lib/*-linux-gnu", "usr/{lib64,lib}"})
    addHipIn(system, system.builtIn("/"), pattern, found);
  return found.empty() ? std::nullopt : describeHip(system, found.front());
}

} // namespace bcresolve
