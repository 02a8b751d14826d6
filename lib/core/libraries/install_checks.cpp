#include "libraries/install_checks.h"

#include "compat/newer_bitcode.h"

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
    if (checked->llvmMajor == 0 || checked->llvmMajor == install.ocml.llvmMajor)
      continue;
    Diagnostic mixture =
        warning(BCR_WARNING_MIXED_RELEASES,
                compose("{0} was written by LLVM {1} and the ocml{2} beside it by LLVM {3}, so the "
                        "folder may mix two releases",
                        file.path, checked->llvmMajor, install.suffix, install.ocml.llvmMajor),
                "empty the folder, and install one release's device libraries in it");
    if (!file.control && checked->llvmMajor > request.llvmMajor.value_or(~0U)) {
      mixture.code = BCR_ERROR_INCOMPATIBLE_LLVM;
      return fail(std::move(mixture));
    }
    if (llvm::none_of(warnings, [](const Diagnostic &earlier) {
          return earlier.warningCode == BCR_WARNING_MIXED_RELEASES;
        }))
      warnings.push_back(std::move(mixture));
  }
  return Error::success();
}

Error checkWholeInstall(const System &system, const Install &install) {
  LibraryCache cache(system, {});
  for (Library library : allLibraries)
    if (library != Library::Ocml && install.has(libraryStem(library)))
      if (Error error = cache.checkLibrary(install.pathOf(libraryStem(library))).takeError())
        return error;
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
