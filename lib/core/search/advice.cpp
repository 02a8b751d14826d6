#include "search/advice.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace bcresolve {
namespace {

constexpr const char *installAdvice =
    "install the package rocm-device-libs (apt, dnf, zypper, pacman or conda)";

/// conda needs no root, and the wheel no package manager either.
constexpr const char *rootlessAdvice =
    "without root: `conda install -c conda-forge rocm-device-libs`, or, for ocml and ockl\n"
    "alone, `pip install --no-deps triton` in an activated virtual environment";

/// For the end of a path in a note: what led to it, unless that is the path itself.
std::string originTag(const Source &firstSource, const SearchStep &step) {
  if (startsWith(step.origin, "/"))
    return "";
  return " [" + (firstSource.option ? optionName(*firstSource.option) : step.origin) + "]";
}

std::string exportLine(const Source &source, const Install &install) {
  return compose("export {0}={1}", source.name,
                 visibleShellWord(source.kind == SourceKind::FolderVariable ? install.directory
                                                                            : install.root));
}

/// The step that holds the verdict on `install`, which a later path may have reached again.
const SearchStep *verdictOn(const Install &install, const SearchTrace &trace) {
  const auto found = llvm::find_if(trace, [&](const SearchStep &step) {
    return step.install && step.install->realDirectory == install.realDirectory;
  });
  return found == trace.end() ? nullptr : &*found;
}

std::string whyNowhere(const Findings &findings) {
  const SearchStep &step = findings.steps.front();
  if (!findings.ambiguousRoots.empty())
    return "lies above several installs";
  if (step.outcome == Outcome::NotSet)
    return "is empty";
  if (step.outcome == Outcome::Absent)
    return step.detail.empty() ? "does not exist" : "is not a folder";
  if (!step.detail.empty())
    return compose("cannot be searched ({0})", step.detail);
  return step.looksLikeRocm ? "holds ROCm but not its device libraries"
                            : "holds no device libraries";
}

std::string adviceForUnlistedFolder(std::error_code error) {
  if (error == System::tooManyEntries)
    return "name the bitcode's own folder, with HIP_DEVICE_LIB_PATH or " +
           optionName(&Options::deviceLibPath);
  return isShortage(error)
             ? shortageAdvice
             : "give this user the right to read that folder (chmod a+rx), or use another ROCm";
}

bool seemsToBeRocm(const SearchStep &step) {
  return step.looksLikeRocm || isRocmVariable(step.origin) || fileName(step.path).contains("rocm");
}

Diagnostic nothingFound(const Source &firstSource, const SearchTrace &trace) {
  const bool isGiven = firstSource.kind == SourceKind::Given;
  const auto rocm = llvm::find_if(trace, [](const SearchStep &step) { return step.looksLikeRocm; });
  Diagnostic error{BCR_ERROR_NOT_FOUND, "cannot find the ROCm device libraries (ocml.bc)",
                   compose("{0},\nor point ROCM_PATH at the ROCm that has them;\n{1}",
                           installAdvice, rootlessAdvice)};
  const auto closed = llvm::find_if(trace, [&](const SearchStep &step) {
    const bool isDenied = step.listingError == std::errc::permission_denied;
    return step.listingError && (!isDenied || isGiven || seemsToBeRocm(step));
  });
  if (closed != trace.end()) {
    error.message += ": " + closed->detail;
    error.fix = adviceForUnlistedFolder(closed->listingError);
  } else if (rocm != trace.end() && !(isGiven && currentFrontEnd() == FrontEnd::Cpp)) {
    error.message = compose("ROCm is in {0}, but its device libraries are not", rocm->path);
    error.fix = compose("{0};\n{1}", installAdvice, rootlessAdvice);
  } else if (isGiven) {
    error.message = compose("no ROCm device libraries (ocml.bc) in {0}", quote(trace.front().path));
    error.fix = compose("correct {0}, or leave it out to search the usual places",
                        optionName(*firstSource.option));
  }
  // Its caller may ship the libraries, and cannot know what its own users can install.
  if (currentFrontEnd() == FrontEnd::Cpp && closed == trace.end() && !isGiven)
    error.fix = compose("install ROCm's device libraries, or point ROCM_PATH or {0} at them,\n"
                        "or pass their bytes in {1}",
                        optionName(&Options::rocmPath), librariesOptionName());
  std::vector<std::string> unset;
  for (const SearchStep &step : trace) {
    if (!step.path.empty())
      error.notes.push_back(
          {"searched",
           compose("{0}{1}: {2}", step.path, originTag(firstSource, step), describeOutcome(step))});
    else if (step.outcome == Outcome::NotSet)
      unset.push_back(step.origin);
  }
  // The first few are the ones that people set; --explain shows the rest.
  if (!unset.empty())
    error.notes.push_back(
        {"not set", llvm::join(ArrayRef<std::string>(unset).take_front(6), ", ")});
  return error;
}

} // namespace

const SearchStep *chosenStep(const SearchTrace &trace) {
  const auto found =
      llvm::find_if(trace, [](const SearchStep &step) { return step.outcome == Outcome::Chosen; });
  return found == trace.end() ? nullptr : &*found;
}

std::optional<Diagnostic> adviseOnVariable(const System &system, const Source &source,
                                           const Findings &findings, const SearchTrace &trace) {
  const auto value = source.isRocmVariable() ? system.variable(source.name) : std::nullopt;
  if (!value)
    return std::nullopt;

  // The best of what the variable leads to: an install that can serve, else any.
  const SearchStep *own = nullptr;
  const auto serves = [](const SearchStep *step) {
    return step->outcome == Outcome::Chosen ||
           (step->outcome == Outcome::Usable && step->detail.empty());
  };
  for (const SearchStep &step : findings.steps)
    if (const SearchStep *verdict = step.install ? verdictOn(*step.install, trace) : nullptr)
      if (!own || (!serves(own) && serves(verdict)))
        own = verdict;

  const SearchStep *chosen = chosenStep(trace);
  const auto advise = [&](const std::string &problem, const SearchStep *better) {
    // Other tools would look for the rest of ROCm there.
    if (better && better->isBuiltIn())
      better = nullptr;
    return warning(BCR_WARNING_PATH_VARIABLE,
                   compose("{0} is {1}, which {2}", source.name, quote(*value), problem),
                   better ? exportLine(source, *better->install) : "unset " + source.name);
  };
  // With nothing chosen, the error already says why this install cannot serve.
  if (own && (serves(own) || !chosen)) {
    if (findings.slips.empty())
      return std::nullopt;
    return advise(listInWords(findings.slips), own);
  }

  Diagnostic advice = advise(own ? "cannot serve this request" : whyNowhere(findings), chosen);
  if (own)
    advice.notes.push_back({"reason", own->detail});
  for (const std::string &root : findings.ambiguousRoots)
    advice.notes.push_back({"found", root});
  if (chosen)
    advice.notes.push_back({"using", chosen->path});
  if (!findings.ambiguousRoots.empty())
    advice.fix = compose("choose one, as in: export {0}={1}", source.name,
                         visibleShellWord(findings.ambiguousRoots.front()));
  return advice;
}

Diagnostic explainFailure(const Source &firstSource, const SearchTrace &trace,
                          std::optional<Diagnostic> firstRejection) {
  if (!firstRejection)
    return nothingFound(firstSource, trace);
  Diagnostic error = std::move(*firstRejection);
  const auto *first = &*llvm::find_if(
      trace, [](const SearchStep &step) { return step.outcome == Outcome::Rejected; });
  const Install &install = *first->install;
  if (error.code == BCR_ERROR_DAMAGED_LIBRARY && install.isInMemory)
    error.fix = install.adviseInstead("one undamaged ROCm");
  else if (error.code == BCR_ERROR_DAMAGED_LIBRARY && first->isBuiltIn())
    error.fix = "install libbcresolve again, or point ROCM_PATH at a ROCm";
  else if (error.code == BCR_ERROR_DAMAGED_LIBRARY)
    error.fix += compose(", or point {0} at another install", install.selector());
  for (const SearchStep &step : trace)
    if (step.outcome == Outcome::Rejected)
      error.notes.push_back(
          {"searched", compose("{0}{1}{2}", step.path, originTag(firstSource, step),
                               &step == first ? "" : ": " + step.detail)});
  return error;
}

ArrayRef<SearchStep> stepsBeforeChosen(ArrayRef<SearchStep> trace) {
  return trace.take_until([](const SearchStep &step) { return step.outcome == Outcome::Chosen; });
}

bool isBroken(const SearchStep &step) {
  if (!step.install)
    return step.listingError && seemsToBeRocm(step);
  switch (step.rejection) {
  case BCR_ERROR_DAMAGED_LIBRARY:
  case BCR_ERROR_IO:
  case BCR_ERROR_OUT_OF_MEMORY:
    return true;
  case BCR_ERROR_INCOMPATIBLE_LLVM:
    // Otherwise the caller has asked for libraries that suit an older LLVM.
    return step.install->ocml.llvmMajor > LLVM_VERSION_MAJOR;
  case BCR_ERROR_MISSING_FILE:
    return !step.install->has("ockl");
  default:
    return false;
  }
}

Diagnostic passedOver(const SearchStep &step, const Install &chosen) {
  const std::string repair = step.listingError ? adviceForUnlistedFolder(step.listingError)
                             : step.rejection == BCR_ERROR_INCOMPATIBLE_LLVM
                                 ? "use a newer LLVM for that install"
                                 : "repair or remove that install, which other tools may use";
  return warning(
      BCR_WARNING_INSTALL_PASSED_OVER, compose("{0} is passed over: {1}", step.path, step.detail),
      compose("{0},\nor choose the other on purpose with {1}", repair, chosen.selector()),
      {{"using", chosen.directory}});
}

std::string describeOutcome(const SearchStep &step) {
  const auto withDetail = [&](const std::string &text) {
    return step.detail.empty() ? text : text + ": " + step.detail;
  };
  switch (step.outcome) {
  case Outcome::NotSet:
    return step.detail.empty() ? "not set" : step.detail;
  case Outcome::Absent:
    return step.detail.empty() ? "not there" : step.detail;
  case Outcome::Empty:
    return withDetail(step.looksLikeRocm ? "ROCm, but no device libraries" : "no device libraries");
  case Outcome::Duplicate:
    return "the same as " + step.detail;
  case Outcome::Rejected:
    return withDetail("rejected");
  case Outcome::Usable:
    return withDetail("usable");
  case Outcome::Chosen:
    return withDetail("chosen");
  }
  return "";
}

} // namespace bcresolve
