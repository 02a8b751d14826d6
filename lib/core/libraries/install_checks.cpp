#include "libraries/install_checks.h"

#include "plan/release_table.h"
#include "search/machine_hip.h"
#include "translate/newer_bitcode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>

namespace bcresolve {
namespace {

Error checkReadableBy(unsigned major, const Install &install) {
  const unsigned producer = install.ocml.llvmMajor;
  // For a later reader it is what the files hold that counts, and that is seen when they are read.
  if (producer <= major || major >= oldestTranslatedReader)
    return Error::success();
  return tooNewFor(major, producer,
                   compose("{0} ({1})", install.pathOf("ocml"), install.ocml.producer), "");
}

/// Nothing if `file` was written by the same LLVM as the install's ocml.
std::optional<Diagnostic> findMixture(const Install &install, StringRef path,
                                      const CheckedFile &file) {
  if (file.llvmMajor == 0 || install.ocml.llvmMajor == 0 ||
      file.llvmMajor == install.ocml.llvmMajor)
    return std::nullopt;
  return Diagnostic{
      BCR_ERROR_DAMAGED_LIBRARY,
      compose("{0} was written by LLVM {1} and the ocml{2} beside it by LLVM {3}, so the "
              "folder mixes two releases",
              path, file.llvmMajor, install.suffix, install.ocml.llvmMajor),
      "empty the folder, and install one release's device libraries in it"};
}

} // namespace

Error checkReaders(const Request &request, const Install &install, bool readsHere) {
  const unsigned named = request.llvmMajor.value_or(~0U);
  return checkReadableBy(readsHere ? std::min<unsigned>(named, LLVM_VERSION_MAJOR) : named,
                         install);
}

Error checkFiles(const Plan &plan, const Request &request, LibraryCache &cache,
                 Warnings &warnings) {
  const Install &install = *plan.install;
  for (const PlannedFile &file : plan.files) {
    if (file.generated)
      continue;
    if (const unsigned reader = request.llvmMajor.value_or(~0U); install.ocml.llvmMajor > reader)
      if (Error error = cache.checkTranslates(file.path, reader))
        return error;
    // ocml was checked when the install was found.
    if (!file.control && startsWith(file.name, "ocml."))
      continue;
    Expected<CheckedFile> checked =
        file.control ? cache.checkControl(install, *file.control, plan.settings.with(file.choices))
                     : cache.checkLibrary(file.path);
    if (!checked)
      return checked.takeError();
    const std::optional<Diagnostic> mixture = findMixture(install, file.path, *checked);
    if (mixture && !file.control)
      return fail(*mixture);
    // A control holds one number, which has been checked.
    if (mixture && llvm::none_of(warnings, [](const Diagnostic &earlier) {
          return earlier.warningCode == BCR_WARNING_MIXED_RELEASES;
        }))
      warnings.push_back(warning(BCR_WARNING_MIXED_RELEASES, mixture->message, mixture->fix));
  }
  return Error::success();
}

Error checkWholeInstall(const System &system, const Install &install) {
  LibraryCache cache(system, {});
  for (Library library : allLibraries) {
    if (library == Library::Ocml || !install.has(libraryStem(library)))
      continue;
    const std::string path = install.pathOf(libraryStem(library));
    Expected<CheckedFile> checked = cache.checkLibrary(path);
    if (!checked)
      return checked.takeError();
    if (const std::optional<Diagnostic> mixture = findMixture(install, path, *checked))
      return fail(*mixture);
  }
  std::vector<std::pair<Control, Settings>> files;
  for (const bool on : {false, true}) {
    Settings settings;
    settings.waveSize = on ? 64 : 32;
    settings.daz = settings.finiteOnly = settings.unsafeMath = settings.correctlyRoundedSqrt = on;
    for (Control control : allControls)
      if (control != Control::Isa && control != Control::Abi)
        files.emplace_back(control, settings);
  }
  for (unsigned version = oldestCodeObjectVersion; version <= newestCodeObjectVersion; ++version)
    files.emplace_back(Control::Abi, Settings()).second.codeObjectVersion = version;
  for (const auto &[control, settings] : files)
    if (install.has(controlStem(control, settings)))
      if (Error error = cache.checkControl(install, control, settings).takeError())
        return error;
  return Error::success();
}

std::optional<Diagnostic> findHeapMismatch(const System &system, const SearchOptions &options,
                                           const Install &install) {
  if (install.ocml.llvmMajor < FIRST_LLVM_WITH_HEAP_COUNTERS)
    return std::nullopt;
  // Libraries in memory come with a system that has no other files.
  const std::optional<MachineHip> hip = findMachineHip(
      system.isInMemory() ? System(system.environment()) : system, options.hipLibrary, install);
  if (!hip || std::pair(hip->major, hip->minor.value_or(~0U)) >
                  std::pair<unsigned, unsigned>(LAST_HIP_WITHOUT_MAJOR, LAST_HIP_WITHOUT_MINOR))
    return std::nullopt;
  return Diagnostic{
      BCR_ERROR_UNSUPPORTED_FUNCTION,
      compose("malloc of the libraries in {0} needs a later runtime than HIP {1}{2}, and would "
              "write to stray addresses",
              install.directory, hip->major, hip->minor ? compose(".{0}", *hip->minor) : ""),
      install.adviseInstead("the ROCm of that HIP") +
          ";\nif the code is for another machine, point HIP_PATH at a copy of its HIP",
      {{"runtime", hip->path}}};
}

void warnOfOldLayout(const Request &request, const Install &install, Warnings &warnings) {
  const StringRef layout = install.ocml.dataLayout;
  if (request.llvmMajor.value_or(0) >= 22 && endsWith(layout, "-ni:7") && !layout.contains("-G1"))
    warnings.push_back(warning(
        BCR_WARNING_OLD_DATA_LAYOUT,
        compose("LLVM {0} rejects the data layout of {1} unless its reader is given another",
                *request.llvmMajor, install.pathOf("ocml")),
        "link with `bcresolve link`, which does that, or use a newer ROCm"));
}

} // namespace bcresolve
