#include "plan/releases.h"

#include "plan/release_table.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {
namespace {

/// Only a guess where a distribution has built ROCm with its own LLVM.
const struct rocm_releases &releasesOf(const Install &install) {
  return *llvm::find_if(llvm::reverse(rocm_releases),
                        [&](const auto &row) { return row.first_llvm <= install.ocml.llvmMajor; });
}

bool hasNewestAbiFile(const Install &install) {
  return llvm::is_contained(install.codeObjectVersions(), newestCodeObjectVersion);
}

} // namespace

bool isRetired(Control control, const Install &install) {
  if (control == Control::Isa)
    return false;
  const std::string stem = controlStem(control, Settings());
  return llvm::any_of(retired_files, [&](const retired_file &file) { return stem == file.stem; }) &&
         !install.ocml.mentions(mainSymbol(control).name);
}

std::vector<StringRef> droppedLibraries(const Install &install) {
  std::vector<StringRef> stems;
  for (const retired_file &file : retired_files)
    if (!file.is_switch && !install.has(file.stem) &&
        (install.isBundle() ||
         (!file.is_in_every_release && install.ocml.llvmMajor >= file.first_llvm_without)))
      stems.emplace_back(file.stem);
  return stems;
}

bool suitsClang(const Install &install) {
  return !install.isBundle() && llvm::all_of(retired_files, [&](const retired_file &file) {
    return !file.clang_wants_it || install.has(file.stem);
  });
}

unsigned defaultCodeObjectVersion(const Install *install) {
  if (!install)
    return std::rbegin(rocm_releases)->safe_version;
  const std::vector<unsigned> present = install->codeObjectVersions();
  if (present.empty())
    return install->knowsAbiVersions ? releasesOf(*install).safe_version : oldestCodeObjectVersion;
  // The newest file may be ahead of the runtime; the one below it is safe.
  const unsigned belowNewest = present[present.size() - std::min<size_t>(present.size(), 2)];
  return std::clamp(belowNewest, oldestCodeObjectVersion, newestCodeObjectVersion);
}

void warnIfRuntimeIsOlder(const Install *install, const Settings &settings, Warnings &warnings) {
  const unsigned version = settings.codeObjectVersion;
  if (!install || install->isBundle() || hasNewestAbiFile(*install))
    return;
  const unsigned newestLoaded =
      std::min(releasesOf(*install).newest_version, newestCodeObjectVersion - 1);
  if (version > newestLoaded)
    warnings.push_back(warning(
        BCR_WARNING_CODE_OBJECT_VERSION,
        compose("the runtime of the ROCm in {0} may not load code object version {1}",
                install->root, version),
        compose("for that runtime, build {1}with version {0} (clang: -mcode-object-version={0})",
                newestLoaded,
                settings.target.processor.isGeneric() ? "for the chip itself, " : "")));
}

std::pair<HipVersion, HipVersion> hipVersionsOf(const Install &install, StringRef rocmVersion) {
  const std::vector<StringRef> fields = splitAt(rocmVersion, '.');
  if (fields.size() < 2) {
    const auto *firstWithNewest = llvm::find_if(rocm_releases, [](const auto &row) {
      return row.newest_version == newestCodeObjectVersion;
    });
    const HipVersion oldest(hasNewestAbiFile(install) ? firstWithNewest->hip_major : 0, 0);
    const auto &row = releasesOf(install);
    return {oldest, std::max(oldest, HipVersion(row.hip_major, row.hip_minor))};
  }
  const HipVersion rocm(parseUnsigned(fields[0]).value_or(0), parseUnsigned(fields[1]).value_or(0));
  const auto &lastAlike = *llvm::find_if(llvm::reverse(rocm_releases), [](const auto &row) {
    return row.rocm_major == row.hip_major && row.rocm_minor == row.hip_minor;
  });
  if (rocm <= HipVersion(lastAlike.rocm_major, lastAlike.rocm_minor))
    return {rocm, rocm};
  const auto &newest = *std::rbegin(rocm_releases);
  return {{lastAlike.hip_major, 0}, {newest.hip_major, newest.hip_minor}};
}

RuntimeAbilities abilitiesOf(HipVersion runtime) {
  const auto *row =
      std::find_if(std::begin(rocm_releases), std::end(rocm_releases) - 1, [&](const auto &each) {
        return runtime <= HipVersion(each.hip_major, each.hip_minor);
      });
  return {row->newest_version, row->loads_generic_targets};
}

} // namespace bcresolve
