#include "resolver/engine.h"

#include "compat/host_llvm.h"
#include "compat/llvm_compat.h"
#include "libraries/install_checks.h"
#include "link/c_runtime.h"
#include "link/exports.h"
#include "link/module_facts.h"
#include "link/variants.h"
#include "plan/explain.h"
#include "resolver/decision.h"
#include "search/advice.h"
#include "support/front_end.h"
#include "support/write_all.h"
#include "target/machine.h"

#include <llvm/IR/Module.h>

namespace bcresolve {

struct Engine::Job {
  const llvm::Module *module = nullptr;
  ForeignSymbols foreignSymbols = ForeignSymbols::Warn;
  /// Whether the files go to another program, rather than being linked here.
  bool handsOverFiles = false;
  Search::Extent extent = Search::Extent::UntilChosen;
  std::string moduleName = {};
  /// Of a kernel that says nothing.
  Settings settings = {};
  std::vector<FunctionChoices> variants = {};
  ArrayRef<std::string> definedElsewhere = {};
  std::shared_ptr<const Search> search = {};
};

namespace {

bool wantsDebugLog(const System &system) {
  const std::string value = system.variable("BCRESOLVE_DEBUG").value_or("");
  return !value.empty() && value != "0";
}

void logDecision(const Journal &journal, const Plan *plan) {
  const std::string explanation = explain(journal.trace, plan);
  std::string text;
  for (StringRef line : splitAt(StringRef(explanation).rtrim(), '\n'))
    text += "bcresolve: debug: " + line.str() + "\n";
  write_all(STDERR_FILENO, text.data(), text.size());
}

/// Whether installing, repairing or freeing something since the cache was filled could cure the
/// error.
bool dependsOnDisk(bcr_error_code code) {
  return code == BCR_ERROR_NOT_FOUND || code == BCR_ERROR_UNSUPPORTED_TARGET ||
         code == BCR_ERROR_MISSING_FILE || code == BCR_ERROR_INCOMPATIBLE_LLVM ||
         code == BCR_ERROR_DAMAGED_LIBRARY || code == BCR_ERROR_IO ||
         code == BCR_ERROR_OUT_OF_MEMORY;
}

/// The names that `module` leaves undefined, if it can be linked with no ROCm at all.
std::optional<std::vector<std::string>>
onlyForeignSymbols(const llvm::Module &module, const Lowering &lowering, Language language) {
  std::vector<std::string> names;
  for (const llvm::GlobalValue *global : undefinedGlobals(module, lowering)) {
    // OpenCL's built-ins have no prefix to know them by.
    if (language == Language::OpenCl || isDeviceLibraryName(global->getName()))
      return std::nullopt;
    if (global->isDeclaration() && !global->hasExternalWeakLinkage())
      names.push_back(global->getName().str());
  }
  return names;
}

bool isWorthAWarning(const llvm::Module &module, const std::string &foreignSymbol,
                     ArrayRef<std::string> definedElsewhere) {
  const llvm::GlobalValue *global = module.getNamedValue(foreignSymbol);
  return !isLinkerSymbol(foreignSymbol) && !llvm::is_contained(definedElsewhere, foreignSymbol) &&
         (!global || isLive(*global, Scope::Part));
}

/// Another program links each file once, for all of the module.
Error checkOneListServes(const Plan &plan, StringRef moduleName) {
  for (const PlannedFile &file : plan.files)
    for (const PlannedFile &other : plan.files)
      if (file.control && other.control == file.control && &other != &file)
        return fail(BCR_ERROR_CONFLICT,
                    compose("some functions of {0} need {1} and others {2}, so no one list of "
                            "files serves it",
                            moduleName, file.name, other.name),
                    "link it here, which gives each its own copy, or split the module");
  return Error::success();
}

} // namespace

Engine::Engine(System system, SearchOptions searchOptions, const Request &request,
               CodeGenerator codeGenerator)
    : system_(std::move(system)), searchOptions_(std::move(searchOptions)), request_(request),
      codeGenerator_(codeGenerator), logsDecisions_(wantsDebugLog(system_)) {}

std::shared_ptr<LibraryCache> Engine::cache(const LibraryCache *stale) const {
  const std::lock_guard lock(mutex_);
  if (cache_.get() == stale)
    cache_ = std::make_shared<LibraryCache>(system_, searchOptions_);
  return cache_;
}

void Engine::makeRoomFor(size_t targets) const {
  cache(nullptr)->makeRoomFor(targets);
}

Expected<TargetId> Engine::chooseTarget(StringRef target, const ModuleFacts &facts,
                                        Warnings &warnings) const {
  if (!target.empty())
    return parseTargetId(target);
  if (facts.processor) {
    if (std::optional<Processor> processor = findProcessor(facts.processor->value))
      return TargetId{std::move(*processor)};
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} is for {1}, which is not an AMD GPU", facts.name,
                        quote(facts.processor->value)),
                "build it for a processor such as gfx90a", {{"set by", facts.processor->where}});
  }
  Expected<std::vector<std::string>> targets = machineTargets(system_, warnings);
  if (!targets)
    return targets.takeError();
  if (targets->size() > 1)
    return fail(BCR_ERROR_NO_TARGET,
                compose("no target was given, and this machine has {0}", listInWords(*targets)),
                "name one of them");
  return parseTargetId(targets->front());
}

LoweringPolicy Engine::loweringPolicy(const Job &job) const {
  const bool compiles = job.foreignSymbols == ForeignSymbols::Allow;
  LoweringPolicy policy;
  policy.lowersIntrinsics = request_.lowerMath.value_or(true);
  policy.suppliesCNames = request_.lowerMath.value_or(compiles);
  policy.llvmMajor = request_.llvmMajor && !compiles ? *request_.llvmMajor : LLVM_VERSION_MAJOR;
  policy.scope = compiles ? Scope::WholeProgram : Scope::Part;
  policy.definedElsewhere = job.definedElsewhere;
  return policy;
}

Expected<Decision> Engine::tryInstall(const Job &job, const std::shared_ptr<const Install> &install,
                                      LibraryCache &cache, Warnings &warnings) const {
  if (Error error = checkReaders(request_, *install, job.module != nullptr))
    return error;
  Settings settings = job.settings;
  if (settings.codeObjectVersion == 0)
    settings.codeObjectVersion = defaultCodeObjectVersion(install.get());
  if (install->has(controlStem(Control::Isa, settings))) {
    Expected<CheckedFile> file = cache.checkControl(*install, Control::Isa, settings);
    if (!file)
      return file.takeError();
    settings.isaNumber = file->value;
  }

  Decision decision(settings, job.variants, loweringPolicy(job));
  if (job.module) {
    for (Import &import : decision.imports)
      import.libraries = cache.librariesFor(install, import.settings);
    if (settings.asan) {
      Expected<const Symbol *> allocator = decision.imports[0].libraries->find(sanitizerMalloc);
      if (!allocator)
        return allocator.takeError();
      decision.policy.usesSanitizerHeap = *allocator != nullptr;
    }
    if (Error error = decision.findClosures(*job.module, job.moduleName))
      return error;
  }
  if (Error error = decision.planFiles(install, job.module != nullptr, warnings))
    return error;
  if (Error error = checkFiles(decision.plan, request_, cache, warnings))
    return error;
  if (const Diagnostic *fault = decision.fault())
    return fail(*fault);
  if (!job.module || decision.usesHeap())
    if (std::optional<Diagnostic> mismatch = findHeapMismatch(system_, searchOptions_, *install)) {
      if (job.module)
        return fail(std::move(*mismatch));
      warnings.push_back(
          warning(BCR_WARNING_RUNTIME_MISMATCH, mismatch->message, mismatch->fix, mismatch->notes));
    }
  if (job.handsOverFiles)
    if (Error error = checkOneListServes(decision.plan, job.moduleName))
      return error;
  if (job.handsOverFiles)
    warnOfOldLayout(request_, *install, warnings);
  return decision;
}

Expected<Decision> Engine::chooseInstall(Job &job, Journal &journal) const {
  constexpr int maxAttempts = 3;
  const size_t earlierWarnings = journal.warnings.size();
  std::shared_ptr<LibraryCache> current;
  for (int attempt = 1;; ++attempt) {
    current = cache(current.get());
    journal.warnings.resize(earlierWarnings);
    job.search = current->search();
    // A listing's fingerprint covers the installs that are not asked, too.
    bool sawChange = job.handsOverFiles && job.search->isOutdated();
    std::vector<Decision> candidates;
    const auto judge = [&](const std::shared_ptr<const Install> &install) -> Expected<Warnings> {
      Warnings warnings;
      Expected<Decision> decision =
          install->damage ? fail(*install->damage) : tryInstall(job, install, *current, warnings);
      // Afterwards, so that a change at any time during the attempt is seen.
      sawChange |= install->hasChanged(system_);
      if (!decision)
        return decision.takeError();
      candidates.push_back(std::move(*decision));
      return warnings;
    };
    std::shared_ptr<const Install> chosen;
    Error error = job.search->choose(judge, journal, job.extent).moveInto(chosen);
    const bool mayBeStale = sawChange || (attempt == 1 && dependsOnDisk(peekErrorCode(error)));
    if (mayBeStale && attempt < maxAttempts) {
      llvm::consumeError(std::move(error));
      continue;
    }
    if (error)
      return error;
    return std::move(*llvm::find_if(
        candidates, [&](const Decision &decision) { return decision.plan.install == chosen; }));
  }
}

Expected<Decision> Engine::goWithout(const Job &job, Error searchError) const {
  if (!job.module || job.settings.asan || searchOptions_.isExplicit() ||
      !job.settings.target.processor.known || !dependsOnDisk(peekErrorCode(searchError)))
    return searchError;
  Settings settings = job.settings;
  if (settings.codeObjectVersion == 0)
    settings.codeObjectVersion = defaultCodeObjectVersion(nullptr);
  Decision decision(settings, job.variants, loweringPolicy(job));
  decision.policy.hasLibraries = false;
  const Lowering lowering = planLowering(*job.module, settings, decision.policy);
  auto foreignSymbols = onlyForeignSymbols(*job.module, lowering, settings.language);
  if (!foreignSymbols || lowering.cannotDoWithout)
    return searchError;

  Diagnostic cause = takeDiagnostic(std::move(searchError));
  if (!lowering.leftInexact.empty()) {
    cause.notes.insert(
        cause.notes.begin(),
        {"needed", compose("{0} uses {1}, which without ocml is wrong for some inputs",
                           job.moduleName, listInWords(lowering.leftInexact))});
    cause.fix +=
        compose(";\nor accept the approximation, with {0}", optionName(Option::UnsafeMath));
    return fail(std::move(cause));
  }
  decision.lowers = lowering.changesModule;
  decision.imports.front().closure.foreignSymbols = std::move(*foreignSymbols);
  return decision;
}

Error Engine::settleJob(StringRef target, Job &job, Warnings &warnings) const {
  ModuleFacts facts;
  if (job.module)
    if (Error error = readModuleFacts(*job.module).moveInto(facts))
      return error;
  job.moduleName = facts.name;
  Expected<TargetId> id = chooseTarget(target, facts, warnings);
  if (!id)
    return id.takeError();
  if (Error error = settle(request_, std::move(*id), facts, warnings).moveInto(job.settings))
    return error;
  if (Error error = checkProcessorHasFeatures(job.settings))
    return error;
  if (codeGenerator_ == CodeGenerator::ThisLlvm)
    if (Error error = fitToHostLlvm(job.settings))
      return error;
  if (request_.llvmMajor)
    if (Error error = checkLlvmKnows(*request_.llvmMajor, job.settings))
      return error;
  if (job.module)
    return findVariants(*job.module, job.settings).moveInto(job.variants);
  job.variants = {job.settings};
  return Error::success();
}

Expected<Decision> Engine::decide(StringRef target, Job &job, Journal &journal) const {
  if (Error error = settleJob(target, job, journal.warnings))
    return error;
  Expected<Decision> decision = chooseInstall(job, journal);
  if (!decision)
    decision = goWithout(job, decision.takeError());
  if (logsDecisions_)
    logDecision(journal, decision ? &decision->plan : nullptr);
  if (!decision)
    return decision.takeError();
  decision->plan.choice.search = job.search;
  decision->plan.choice.brokenInstalls = llvm::count_if(stepsBeforeChosen(journal.trace), isBroken);
  if (job.foreignSymbols == ForeignSymbols::Warn)
    for (const std::string &name : decision->foreignSymbols())
      if (isWorthAWarning(*job.module, name, job.definedElsewhere) &&
          !(startsWith(name, "llvm.") && request_.llvmMajor.value_or(0) > LLVM_VERSION_MAJOR))
        journal.warnings.push_back(warning(BCR_WARNING_UNDEFINED_SYMBOL,
                                           compose("{0} uses {1}, which no device library defines",
                                                   job.moduleName, readableName(name)),
                                           adviceForForeignSymbol(name)));
  if (Error error = checkStrict(journal))
    return error;
  return decision;
}

Expected<Plan> Engine::resolve(StringRef target, const llvm::Module *module,
                               Journal &journal) const {
  Job job{module, ForeignSymbols::Warn, /*handsOverFiles=*/true};
  Expected<Decision> decision = decide(target, job, journal);
  if (!decision)
    return decision.takeError();
  return std::move(decision->plan);
}

Expected<Plan> Engine::link(llvm::Module &module, StringRef target, ForeignSymbols foreignSymbols,
                            Journal &journal) const {
  Job job{&module, foreignSymbols};
  Expected<Decision> decision = decide(target, job, journal);
  if (!decision)
    return decision.takeError();
  decision->applyTo(module);
  return std::move(decision->plan);
}

Expected<PendingLink> Engine::prepareLink(llvm::Module &module, StringRef target,
                                          ForeignSymbols foreignSymbols, Journal &journal,
                                          ArrayRef<std::string> definedElsewhere) const {
  Job job{&module, foreignSymbols};
  job.definedElsewhere = definedElsewhere;
  Expected<Decision> decision = decide(target, job, journal);
  if (!decision)
    return decision.takeError();
  return PendingLink{decision->plan,
                     [&module, decided = std::move(*decision)] { decided.applyTo(module); }};
}

Expected<std::shared_ptr<const Install>> Engine::survey(StringRef target, Journal &journal) const {
  Job job{nullptr, ForeignSymbols::Warn, /*handsOverFiles=*/true, Search::Extent::Everywhere};
  if (!target.empty()) {
    Expected<Decision> decision = decide(target, job, journal);
    if (!decision)
      return decision.takeError();
    return std::move(decision->plan.install);
  }
  const auto judge = [&](const std::shared_ptr<const Install> &install) -> Expected<Warnings> {
    if (Error error =
            install->damage ? fail(*install->damage) : checkReaders(request_, *install, false))
      return error;
    if (Error error = checkWholeInstall(system_, *install))
      return error;
    Warnings warnings;
    warnOfOldLayout(request_, *install, warnings);
    return warnings;
  };
  return Search(system_, searchOptions_).choose(judge, journal, job.extent);
}

Error Engine::checkStrict(Journal &journal) const {
  if (!request_.strict || journal.warnings.empty())
    return Error::success();
  Diagnostic error = std::move(journal.warnings.front());
  journal.warnings.erase(journal.warnings.begin());
  error.code = BCR_ERROR_STRICT;
  error.notes.push_back(
      {"note", compose("this is a warning, which {0} makes an error", optionName(Option::Strict))});
  return fail(std::move(error));
}

} // namespace bcresolve
