#include "capi/handles.h"
#include "export/complete_folder.h"
#include "export/install_details.h"
#include "export/shell_environment.h"
#include "libraries/install_checks.h"
#include "search/advice.h"

#include <llvm/ADT/StringExtras.h>

#include <atomic>

using namespace bcresolve;

namespace {

struct InstallRow {
  std::string directory, root, origin, rocmVersion, producer, targets, linker, reason;
  bcr_fitness fitness;
};

InstallRow describe(const System &system, const SearchStep &step) {
  const Install &install = *step.install;
  const bcr_fitness unlessChosen =
      step.outcome == Outcome::Usable ? BCR_FITNESS_USABLE : BCR_FITNESS_REJECTED;
  return {install.directory,
          install.root,
          step.origin,
          findRocmVersion(system, install).value_or(""),
          install.ocml.producer,
          llvm::join(install.targets(), " "),
          findLinker(system, install).value_or(LinkerProgram()).path,
          step.detail,
          step.outcome == Outcome::Chosen ? BCR_FITNESS_CHOSEN : unlessChosen};
}

} // namespace

struct bcr_installs {
  bcr_installs(System system, std::optional<unsigned> reader, std::optional<Diagnostic> failure,
               Journal journal)
      : system(std::move(system)), reader(reader), failure(std::move(failure)),
        report(std::move(journal), nullptr, [this] {
          return JsonObject{{"installs", installsJson(this->system, report.journal.trace)}};
        }) {
    for (const SearchStep &step : report.journal.trace)
      if (step.isVerdict())
        rows.push_back(describe(this->system, step));
  }

  const System system;
  /// The LLVM that will read the files, if the caller has named it.
  const std::optional<unsigned> reader;
  /// Why none was chosen.
  const std::optional<Diagnostic> failure;
  const bcr_report report;
  std::vector<InstallRow> rows;
  LazyText shellLines;
  /// Every path handed out: a later call may have had to fall back to another place.
  mutable std::set<std::string> completeFolders;
  /// Kept, because the shim asks for the folder at every call and translating takes time.
  mutable std::optional<FolderContents> completeContents;
  mutable std::mutex completeFoldersMutex;
  mutable std::atomic<bool> chosenIsWhole = false;
};

namespace {

const InstallRow *rowAt(const bcr_installs *installs, size_t index) {
  return itemAt(installs ? &installs->rows : nullptr, index);
}

Error requireChosen(const bcr_installs *installs, Journal &journal) {
  if (Error error = requireArguments({{"installs", installs}}))
    return error;
  if (!installs->failure)
    return Error::success();
  journal.trace = installs->report.journal.trace;
  return fail(*installs->failure);
}

/// The chosen install, for a program that may read any of its files.
Expected<const Install &> installToHandOver(const bcr_installs *installs, Journal &journal) {
  if (Error error = requireChosen(installs, journal))
    return error;
  const Install &install = *chosenStep(installs->report.journal.trace)->install;
  if (!installs->chosenIsWhole)
    if (Error error = checkWholeInstall(installs->system, install))
      return error;
  installs->chosenIsWhole = true;
  return install;
}

Expected<const FolderContents &> completeContents(const bcr_installs &installs,
                                                  const Install &install) {
  const std::lock_guard lock(installs.completeFoldersMutex);
  if (!installs.completeContents) {
    Expected<Translation> translation = translateWhole(installs.system, install, installs.reader);
    if (!translation)
      return translation.takeError();
    installs.completeContents = completeFolder(install, std::move(*translation));
  }
  return *installs.completeContents;
}

} // namespace

bcr_error *bcr_find_installs(const bcr_resolver *resolver, const char *target, bcr_installs **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_installs *> {
    Expected<StringRef> targetText = targetArgument(target);
    if (!targetText)
      return targetText.takeError();
    std::optional<Diagnostic> failure;
    if (Error error = resolver->driver.engine().survey(*targetText, journal).takeError()) {
      if (journal.trace.empty())
        return error;
      failure = takeDiagnostic(std::move(error));
    } else if (Error strict = checkStrict(resolver->driver.options(), journal.warnings)) {
      return strict;
    }
    auto *installs =
        new bcr_installs(resolver->driver.system(), resolver->driver.options().llvmMajor,
                         std::move(failure), std::move(journal));
    // With no target, the survey has checked every file.
    installs->chosenIsWhole = targetText->empty();
    return installs;
  });
}

void bcr_installs_destroy(bcr_installs *installs) {
  delete installs;
}

size_t bcr_installs_count(const bcr_installs *installs) {
  return installs ? installs->rows.size() : 0;
}

const char *bcr_installs_directory(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::directory);
}

const char *bcr_installs_root(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::root);
}

const char *bcr_installs_origin(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::origin);
}

const char *bcr_installs_rocm_version(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::rocmVersion);
}

const char *bcr_installs_producer(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::producer);
}

const char *bcr_installs_targets(const bcr_installs *installs, size_t index) {
  const InstallRow *row = rowAt(installs, index);
  return row ? row->targets.c_str() : nullptr;
}

const char *bcr_installs_linker(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::linker);
}

bcr_fitness bcr_installs_fitness(const bcr_installs *installs, size_t index) {
  const InstallRow *row = rowAt(installs, index);
  return row ? row->fitness : BCR_FITNESS_REJECTED;
}

const char *bcr_installs_reason(const bcr_installs *installs, size_t index) {
  return textOf(rowAt(installs, index), &InstallRow::reason);
}

const bcr_report *bcr_installs_report(const bcr_installs *installs) {
  return installs ? &installs->report : nullptr;
}

bcr_error *bcr_installs_require_chosen(const bcr_installs *installs) {
  return guard([&](Journal &journal) { return requireChosen(installs, journal); });
}

bcr_error *bcr_installs_shell_environment(const bcr_installs *installs, const char **lines) {
  return produce(lines, [&](Journal &journal) -> Expected<const char *> {
    Expected<const Install &> install = installToHandOver(installs, journal);
    if (!install)
      return install.takeError();
    Expected<std::string> text = shellEnvironment(installs->system, *install, installs->reader);
    if (!text)
      return text.takeError();
    return installs->shellLines.get([&] { return std::move(*text); });
  });
}

bcr_error *bcr_installs_complete_folder(const bcr_installs *installs, const char **folder) {
  return produce(folder, [&](Journal &journal) -> Expected<const char *> {
    Expected<const Install &> install = installToHandOver(installs, journal);
    if (!install)
      return install.takeError();
    Expected<const FolderContents &> contents = completeContents(*installs, *install);
    if (!contents)
      return contents.takeError();
    Expected<std::string> path = storePrivately(installs->system, *contents);
    if (!path)
      return path.takeError();
    const std::lock_guard lock(installs->completeFoldersMutex);
    return installs->completeFolders.insert(std::move(*path)).first->c_str();
  });
}
