#include "checks/doctor.h"

#include "checks/device_access.h"
#include "export/install_details.h"
#include "export/shell_environment.h"
#include "llvm_versions/llvm_compat.h"
#include "search/advice.h"

namespace bcresolve {
namespace {

class Doctor {
public:
  explicit Doctor(const Driver &driver)
      : driver_(driver), engine_(driver.engine()), system_(driver.system()) {}

  Verdict examine(ArrayRef<std::string> wanted, Journal &journal) {
    const Install *install = checkInstalls(journal);
    checkVariables(journal, install != nullptr);
    if (install)
      checkLinker(*install);
    const std::vector<Gpu> gpus = checkGpus();
    add(checkDeviceAccess(system_, gpus));
    std::vector<std::string> targets = visibleTargets(gpus);
    for (const std::string &seenByHip : checkHip(install, gpus))
      if (!llvm::is_contained(targets, seenByHip))
        targets.push_back(seenByHip);
    verifyTargets(install, wanted.empty() ? targets : wanted.vec());
    return std::move(verdict_);
  }

private:
  void add(Check check) { verdict_.checks.push_back(std::move(check)); }

  /// A warning that two checks both run into is shown once.
  void addOnce(const char *name, Status status, Diagnostic finding) {
    if (llvm::none_of(verdict_.checks,
                      [&](const Check &check) { return check.finding.message == finding.message; }))
      add({name, status, std::move(finding)});
  }

  const Install *checkInstalls(Journal &journal) {
    if (Error error = engine_.survey("", journal).takeError()) {
      add(failed("install", std::move(error)));
      return nullptr;
    }
    const Install &chosen = *chosenStep(journal.trace)->install;
    if (chosenStep(journal.trace)->isBuiltIn())
      checkWhatOtherToolsFind();
    for (const SearchStep &step : journal.trace) {
      if (step.outcome == Outcome::Rejected || isBroken(step))
        add({"install", Status::Warning, passedOver(step, chosen)});
      else if (step.outcome == Outcome::Chosen || step.outcome == Outcome::Usable)
        add(passed("install",
                   compose("{0}: {1}{2}{3}", step.path, step.isBuiltIn() ? "built in, " : "",
                           describeInstall(system_, *step.install),
                           step.outcome == Outcome::Chosen ? "; first choice" : "")));
    }
    return &chosen;
  }

  /// A machine may do without ROCm, but one that it has should work.
  void checkWhatOtherToolsFind() {
    SearchOptions options = engine_.searchOptions();
    options.triesBuiltIn = false;
    Journal journal;
    Error error = Engine(system_, options, engine_.request()).survey("", journal).takeError();
    if (!error)
      return;
    Check check = failed("install", std::move(error));
    if (llvm::none_of(journal.trace, [](const SearchStep &step) {
          return step.install || step.looksLikeRocm || isBroken(step);
        })) {
      check.status = Status::Warning;
      check.finding.message = "other tools cannot find device libraries: this machine has only "
                              "those that are built into bcresolve";
      check.finding.notes.clear();
    }
    check.finding.fix += ";\nor give other tools the built-in ones: eval \"$(bcresolve env)\"";
    add(std::move(check));
  }

  /// A wrong variable only costs this library a warning, but it stops clang and XLA.
  void checkVariables(Journal &journal, bool hasInstall) {
    const bool envCures = hasInstall && llvm::none_of(journal.trace, [](const SearchStep &step) {
                            return step.outcome != Outcome::NotSet && isRocmVariable(step.origin) &&
                                   !isSetByShellEnvironment(step.origin);
                          });
    bool isAnyWrong = false;
    for (Diagnostic &problem : std::exchange(journal.warnings, {})) {
      const bool isVariable = problem.warningCode == BCR_WARNING_PATH_VARIABLE;
      isAnyWrong |= isVariable;
      // What suits this library's search may not suit clang's.
      if (isVariable && envCures)
        problem.fix += "\nor, to suit clang and MLIR too: eval \"$(bcresolve env)\"";
      addOnce(isVariable ? "variables" : "install", isVariable ? Status::Failed : Status::Warning,
              std::move(problem));
    }
    if (isAnyWrong)
      return;
    std::vector<std::string> set;
    std::vector<Note> meanings;
    std::set<std::string> installs;
    for (const SearchStep &step : journal.trace) {
      if (!step.install || !isRocmVariable(step.origin) || llvm::is_contained(set, step.origin))
        continue;
      set.push_back(step.origin);
      meanings.push_back({"found", compose("{0} leads to {1}", step.origin, step.path)});
      installs.insert(step.install->realDirectory);
    }
    if (installs.size() > 1)
      add({"variables", Status::Warning,
           warning(BCR_WARNING_VARIABLES_DISAGREE,
                   compose("{0} name different installs, so tools may disagree", listInWords(set)),
                   envCures ? "unset all but one, or run: eval \"$(bcresolve env)\""
                            : "unset all but one",
                   std::move(meanings))});
    else
      add(passed("variables", set.empty() ? "none of ROCm's path variables is in use"
                                          : "in use, and right: " + listInWords(set)));
  }

  void checkLinker(const Install &install) {
    if (const auto linker = findLinker(system_, install))
      add(passed("linker", linker->path + (linker->isOwn ? ", the install's own" : ", from PATH")));
    else
      add({"linker", Status::Warning,
           warning(BCR_WARNING_NO_LINKER,
                   "no ld.lld was found; bcresolve needs none, but clang, XLA and MLIR do",
                   "install the package rocm-llvm (AMD) or lld")});
  }

  std::vector<Gpu> checkGpus() {
    Warnings problems;
    std::vector<Gpu> gpus = findGpus(system_, problems);
    hasBadOverride_ = !problems.empty();
    for (Diagnostic &problem : problems)
      add({"variables", Status::Failed, std::move(problem)});
    if (gpus.empty())
      add(skipped("gpu", usesWslDriver(system_) ? "under WSL only HIP can name the GPU"
                                                : "the kernel driver shows no AMD GPU"));
    for (const Gpu &gpu : gpus) {
      const std::string &hiddenBy = gpu.hiddenBy;
      if (!hiddenBy.empty() && !gpus.front().hiddenBy.empty())
        add({"gpu", Status::Failed,
             warning(BCR_WARNING_GPU_UNUSABLE,
                     compose("{0}={1}, which leaves no GPU", gpu.describe(),
                             quote(system_.variable(hiddenBy).value_or(""))),
                     compose("unset {0}, or list GPU numbers from 0 with only commas between them",
                             hiddenBy))});
      else if (gpu.effectiveProcessor.empty())
        add({"gpu", Status::Warning,
             warning(BCR_WARNING_GPU_UNUSABLE, gpu.describe(),
                     "name the target yourself; `rocminfo | grep gfx` shows it")});
      else if (!gpu.overriddenBy.empty() && !areCompatible(gpu))
        add({"gpu", Status::Warning,
             warning(BCR_WARNING_GPU_OVERRIDE,
                     gpu.describe() + ", which is of another family: kernels may crash or be wrong",
                     "unset " + gpu.overriddenBy)});
      else
        add(passed("gpu", gpu.describe()));
      if (gpu.lacksAtomics && hiddenBy.empty())
        add({"gpu", Status::Warning,
             warning(BCR_WARNING_NO_PCIE_ATOMICS,
                     compose("node {0} has no PCIe atomics, so HIP will not launch a kernel that "
                             "uses printf, assert or malloc",
                             gpu.node),
                     "move the card to a slot that is wired to the CPU; in a virtual machine, pass "
                     "atomics\nthrough. For printf alone, clang has -mprintf-kind=buffered")});
    }
    return gpus;
  }

  static bool areCompatible(const Gpu &gpu) {
    const auto real = findProcessor(gpu.realProcessor);
    const auto effective = findProcessor(gpu.effectiveProcessor);
    return !real || !effective || !real->known ||
           (!real->family.empty() && real->family == effective->family);
  }

  std::string adviceForUnseenGpu(const Gpu &gpu) const {
    if (verdict_.checks.back().status == Status::Failed)
      return "put the access to the devices right first, as above";
    if (hasBadOverride_)
      return "put HSA_OVERRIDE_GFX_VERSION right first, as above";
    return compose("install a HIP runtime that supports {0}",
                   gpu.effectiveProcessor.empty() ? "this GPU" : gpu.effectiveProcessor);
  }

  void warnOfUnseenGpus(const HipRuntime &runtime, ArrayRef<Gpu> gpus) {
    for (const std::string &target : visibleTargets(gpus))
      if (!llvm::is_contained(runtime.processors(), target))
        add({"hip", Status::Warning,
             warning(BCR_WARNING_GPU_UNUSABLE,
                     compose("HIP does not see the {0}, and numbers its GPUs without it", target),
                     compose("install a HIP runtime that supports {0}, or hide that GPU with "
                             "ROCR_VISIBLE_DEVICES",
                             target))});
  }

  /// Gives the processors that HIP sees.
  std::vector<std::string> checkHip(const Install *install, ArrayRef<Gpu> gpus) {
    const bool hasGpu = !gpus.empty() && gpus.front().hiddenBy.empty();
    Expected<HipRuntime> runtime = findHipRuntime(driver_, install);
    if (!runtime) {
      Check check = failed("hip", runtime.takeError());
      if (check.finding.code == BCR_ERROR_NOT_FOUND && !hasGpu)
        check.status = Status::Skipped;
      add(std::move(check));
      return {};
    }
    if (!runtime->devices.empty())
      add(passed("hip",
                 compose("{0} sees {1}", runtime->describe(), listInWords(runtime->devices))));
    else if (!hasGpu)
      add(passed("hip", runtime->describe() + " loads"));
    else
      add({"hip", Status::Failed,
           warning(BCR_WARNING_GPU_UNUSABLE,
                   compose("{0} finds no GPU: {1}", runtime->describe(), runtime->noDeviceReason),
                   adviceForUnseenGpu(gpus.front()))});
    if (install)
      if (auto mismatch = compareReleases(system_, *install, *runtime))
        add({"hip", Status::Warning, std::move(*mismatch)});
    if (!runtime->devices.empty())
      warnOfUnseenGpus(*runtime, gpus);
    return runtime->processors();
  }

  /// Something to try on a machine without a GPU.
  static std::string sampleTarget(const Install &install) {
    std::vector<std::string> targets = install.targets();
    llvm::erase_if(targets, [](const std::string &name) {
      return !llvmKnowsProcessor(name) || endsWith(name, "-generic");
    });
    return targets.empty() || llvm::is_contained(targets, "gfx90a") ? "gfx90a" : targets.back();
  }

  void verifyTargets(const Install *install, std::vector<std::string> targets) {
    if (!install)
      return add(skipped("verify", "there are no usable device libraries"));
    if (targets.empty())
      targets.push_back(sampleTarget(*install));
    for (const std::string &target : targets)
      verifyTarget(target, *install);
  }

  void verifyTarget(const std::string &target, const Install &firstChoice) {
    Journal journal;
    Expected<Verification> result = verify(driver_, target, journal);
    for (Diagnostic &problem : journal.warnings)
      addOnce("verify", Status::Warning, std::move(problem));
    Check check = result ? summariseStages(result->verdict) : failed("verify", result.takeError());
    check.finding.message = target + ": " + check.finding.message;
    if (result) {
      const Install &used = *result->linked.plan.install;
      if (used.realDirectory != firstChoice.realDirectory)
        explainSecondChoice(target, firstChoice, used, journal.trace);
      check.finding.message += "; the libraries were those in " + used.directory;
    }
    add(std::move(check));
  }

  /// Other tools stop at the first install that they find.
  void explainSecondChoice(const std::string &target, const Install &first, const Install &used,
                           const SearchTrace &trace) {
    for (const SearchStep &step : trace) {
      if (!step.isVerdict() || step.install->realDirectory != first.realDirectory)
        continue;
      const bool isRejected = step.outcome == Outcome::Rejected;
      add({"verify", isRejected ? Status::Failed : Status::Warning,
           warning(BCR_WARNING_INSTALL_PASSED_OVER,
                   compose("{0}: the first choice, {1}, {2}: {3}", target, step.path,
                           isRejected ? "cannot compile" : "is passed over", step.detail),
                   chosenStep(trace)->isBuiltIn()
                       ? compose("install a newer ROCm, or give other tools the built-in "
                                 "libraries:\neval \"$(bcresolve env {0})\"",
                                 target)
                       : compose("repair or remove it, or point {0} at {1}", first.selector(),
                                 visibleShellWord(used.root)))});
    }
  }

  Check summariseStages(const Verdict &stages) {
    verdict_.ranOnGpu |= stages.ranOnGpu;
    std::vector<std::string> passedNames;
    for (const Check &stage : stages.checks) {
      if (stage.status == Status::Failed) {
        Check check = {"verify", Status::Failed, stage.finding};
        check.finding.message =
            compose("the {0} stage failed: {1}", stage.name, stage.finding.message);
        return check;
      }
      if (stage.status == Status::Passed)
        passedNames.push_back(stage.name);
    }
    return passed("verify",
                  compose("{0} passed{1}", listInWords(passedNames),
                          stages.ranOnGpu ? "" : "; gpu skipped, so nothing was launched"));
  }

  const Driver &driver_;
  const Engine &engine_;
  const System &system_;
  Verdict verdict_;
  bool hasBadOverride_ = false;
};

} // namespace

Verdict diagnose(const Driver &driver, ArrayRef<std::string> targets, Journal &journal) {
  return Doctor(driver).examine(targets, journal);
}

} // namespace bcresolve
