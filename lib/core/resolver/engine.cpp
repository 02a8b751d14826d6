#include "resolver/engine.h"

#include "libraries/install_checks.h"
#include "link/c_runtime.h"
#include "link/exports.h"
#include "link/module_facts.h"
#include "link/variants.h"
#include "llvm_versions/host_llvm.h"
#include "llvm_versions/llvm_compat.h"
#include "plan/explain.h"
#include "resolver/decision.h"
#include "resolver/fingerprint.h"
#include "search/advice.h"
#include "support/options.h"
#include "support/write_all.h"
#include "target/machine.h"

#include <llvm/IR/Module.h>

namespace bcresolve {

struct Engine::Query {
  const llvm::Module *module = nullptr;
  LinkPurpose purpose = LinkPurpose::Link;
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
  if (cache_.get() == stale) {
    cache_ = std::make_shared<LibraryCache>(system_, searchOptions_);
    searchState_.clear();
  }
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

Expected<Settings> Engine::settingsFor(StringRef target) const {
  // The link gives them.
  Warnings warnings;
  Expected<TargetId> id = chooseTarget(target, {}, warnings);
  if (!id)
    return id.takeError();
  return settle(request_, std::move(*id), {}, warnings);
}

LoweringPolicy Engine::loweringPolicy(const Query &query) const {
  const bool compiles = query.purpose == LinkPurpose::Compile;
  LoweringPolicy policy;
  policy.lowersIntrinsics = request_.lowerMath.value_or(true);
  policy.suppliesCNames = request_.lowerMath.value_or(compiles);
  policy.llvmMajor = request_.llvmMajor && !compiles ? *request_.llvmMajor : LLVM_VERSION_MAJOR;
  policy.scope = compiles ? Scope::WholeProgram : Scope::Part;
  policy.definedElsewhere = query.definedElsewhere;
  return policy;
}

Expected<Decision> Engine::tryInstall(const Query &query,
                                      const std::shared_ptr<const Install> &install,
                                      LibraryCache &cache, Warnings &warnings) const {
  if (Error error = checkReaders(request_, *install, query.module != nullptr))
    return error;
  Settings settings = query.settings;
  if (settings.codeObjectVersion == 0)
    settings.codeObjectVersion = defaultCodeObjectVersion(install.get());
  if (install->has(controlStem(Control::Isa, settings))) {
    Expected<CheckedFile> file = cache.checkControl(*install, Control::Isa, settings);
    if (!file)
      return file.takeError();
    settings.isaNumber = file->value;
  }

  Decision decision(settings, query.variants, loweringPolicy(query));
  if (query.module) {
    for (Import &import : decision.imports)
      import.libraries = cache.librariesFor(install, import.settings);
    if (settings.asan) {
      Expected<const Symbol *> allocator = decision.imports[0].libraries->find(sanitizerMalloc);
      if (!allocator)
        return allocator.takeError();
      decision.policy.usesSanitizerHeap = *allocator != nullptr;
    }
    if (Error error = decision.findClosures(*query.module, query.moduleName))
      return error;
  }
  if (Error error = decision.planFiles(install, query.module != nullptr, warnings))
    return error;
  if (Error error = checkFiles(decision.plan, request_, cache, warnings))
    return error;
  if (const Diagnostic *fault = decision.fault())
    return fail(*fault);
  if (!query.module || decision.usesHeap())
    if (std::optional<Diagnostic> mismatch = findHeapMismatch(system_, searchOptions_, *install)) {
      if (query.module)
        return fail(std::move(*mismatch));
      warnings.push_back(
          warning(BCR_WARNING_RUNTIME_MISMATCH, mismatch->message, mismatch->fix, mismatch->notes));
    }
  if (query.handsOverFiles)
    if (Error error = checkOneListServes(decision.plan, query.moduleName))
      return error;
  if (query.handsOverFiles)
    warnOfOldLayout(request_, *install, warnings);
  return decision;
}

Expected<Decision> Engine::chooseInstall(Query &query, Journal &journal) const {
  constexpr int maxAttempts = 3;
  const size_t earlierWarnings = journal.warnings.size();
  std::shared_ptr<LibraryCache> current;
  for (int attempt = 1;; ++attempt) {
    current = cache(current.get());
    journal.warnings.resize(earlierWarnings);
    query.search = current->search();
    // A listing's fingerprint covers the installs that are not asked, too.
    bool sawChange = query.handsOverFiles && query.search->isOutdated();
    std::vector<Decision> candidates;
    const auto judge = [&](const std::shared_ptr<const Install> &install) -> Expected<Warnings> {
      Warnings warnings;
      Expected<Decision> decision =
          install->damage ? fail(*install->damage) : tryInstall(query, install, *current, warnings);
      // Afterwards, so that a change at any time during the attempt is seen.
      sawChange |= install->hasChanged(system_);
      if (!decision)
        return decision.takeError();
      candidates.push_back(std::move(*decision));
      return warnings;
    };
    std::shared_ptr<const Install> chosen;
    Error error = query.search->choose(judge, journal, query.extent).moveInto(chosen);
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

Expected<Decision> Engine::goWithout(const Query &query, Error searchError) const {
  if (!query.module || query.settings.asan || searchOptions_.isExplicit() ||
      !query.settings.target.processor.known || !dependsOnDisk(peekErrorCode(searchError)))
    return searchError;
  Settings settings = query.settings;
  if (settings.codeObjectVersion == 0)
    settings.codeObjectVersion = defaultCodeObjectVersion(nullptr);
  Decision decision(settings, query.variants, loweringPolicy(query));
  decision.policy.hasLibraries = false;
  const Lowering lowering = planLowering(*query.module, settings, decision.policy);
  auto foreignSymbols = onlyForeignSymbols(*query.module, lowering, settings.language);
  if (!foreignSymbols || lowering.cannotDoWithout)
    return searchError;

  Diagnostic cause = takeDiagnostic(std::move(searchError));
  if (!lowering.leftInexact.empty()) {
    cause.notes.insert(
        cause.notes.begin(),
        {"needed", compose("{0} uses {1}, which without ocml is wrong for some inputs",
                           query.moduleName, listInWords(lowering.leftInexact))});
    cause.fix +=
        compose(";\nor accept the approximation, with {0}", optionName(&Options::unsafeMath));
    return fail(std::move(cause));
  }
  decision.lowers = lowering.changesModule;
  decision.imports.front().closure.foreignSymbols = std::move(*foreignSymbols);
  return decision;
}

Error Engine::settleQuery(StringRef target, Query &query, Warnings &warnings) const {
  ModuleFacts facts;
  if (query.module)
    if (Error error = readModuleFacts(*query.module).moveInto(facts))
      return error;
  query.moduleName = facts.name;
  Expected<TargetId> id = chooseTarget(target, facts, warnings);
  if (!id)
    return id.takeError();
  if (Error error = settle(request_, std::move(*id), facts, warnings).moveInto(query.settings))
    return error;
  if (Error error = checkProcessorHasFeatures(query.settings))
    return error;
  if (codeGenerator_ == CodeGenerator::ThisLlvm)
    if (Error error = fitToHostLlvm(query.settings))
      return error;
  if (request_.llvmMajor)
    if (Error error = checkLlvmKnows(*request_.llvmMajor, query.settings))
      return error;
  if (query.module)
    return findVariants(*query.module, query.settings).moveInto(query.variants);
  query.variants = {query.settings};
  return Error::success();
}

Expected<Decision> Engine::decide(StringRef target, Query &query, Journal &journal) const {
  if (Error error = settleQuery(target, query, journal.warnings))
    return error;
  Expected<Decision> decision = chooseInstall(query, journal);
  if (!decision)
    decision = goWithout(query, decision.takeError());
  log(journal, decision ? &decision->plan : nullptr);
  if (!decision)
    return decision.takeError();
  decision->plan.search = query.search;
  decision->plan.brokenInstalls = llvm::count_if(stepsBeforeChosen(journal.trace), isBroken);
  if (query.purpose == LinkPurpose::Link)
    for (const std::string &name : decision->foreignSymbols())
      if (isWorthAWarning(*query.module, name, query.definedElsewhere) &&
          !(startsWith(name, "llvm.") && request_.llvmMajor.value_or(0) > LLVM_VERSION_MAJOR))
        journal.warnings.push_back(warning(BCR_WARNING_UNDEFINED_SYMBOL,
                                           compose("{0} uses {1}, which no device library defines",
                                                   query.moduleName, readableName(name)),
                                           adviceForForeignSymbol(name)));
  return decision;
}

Expected<Plan> Engine::resolve(StringRef target, const llvm::Module *module,
                               Journal &journal) const {
  Query query{module, LinkPurpose::Link, /*handsOverFiles=*/true};
  Expected<Decision> decision = decide(target, query, journal);
  if (!decision)
    return decision.takeError();
  return std::move(decision->plan);
}

Expected<PendingLink> Engine::prepareLink(llvm::Module &module, StringRef target,
                                          LinkPurpose purpose, Journal &journal,
                                          ArrayRef<std::string> definedElsewhere) const {
  Query query{&module, purpose};
  query.definedElsewhere = definedElsewhere;
  Expected<Decision> decision = decide(target, query, journal);
  if (!decision)
    return decision.takeError();
  Plan plan = decision->plan;
  return PendingLink{std::move(plan),
                     [&module, decided = std::move(*decision)] { decided.applyTo(module); }};
}

Expected<std::shared_ptr<const Install>> Engine::survey(StringRef target, Journal &journal) const {
  Query query{nullptr, LinkPurpose::Link, /*handsOverFiles=*/true, Search::Extent::Everywhere};
  if (!target.empty()) {
    Expected<Decision> decision = decide(target, query, journal);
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
  return Search(system_, searchOptions_).choose(judge, journal, query.extent);
}

std::string Engine::searchState() const {
  std::shared_ptr<LibraryCache> current = cache(nullptr);
  if (current->search()->isOutdated())
    current = cache(current.get());
  const std::lock_guard lock(mutex_);
  if (!searchState_.empty() && cache_ == current)
    return searchState_;
  Digest digest;
  digest.add(current->search()->describe());
  for (const std::shared_ptr<const Install> &install : current->search()->installs())
    digest.add(findHeapMismatch(system_, searchOptions_, *install) ? "no heap" : "");
  return cache_ == current ? searchState_ = digest.finish() : digest.finish();
}

void Engine::log(const Journal &journal, const Plan *plan) const {
  if (!logsDecisions_)
    return;
  const std::string explanation = explain(journal.trace, plan);
  std::string text;
  for (StringRef line : splitAt(StringRef(explanation).rtrim(), '\n'))
    text += "bcresolve: debug: " + line.str() + "\n";
  write_all(STDERR_FILENO, text.data(), text.size());
}

} // namespace bcresolve
