#include "capi/handles.h"
#include "export/generated_files.h"

using namespace bcresolve;

namespace {

const PlannedFile *fileAt(const bcr_plan *plan, size_t index) {
  return itemAt(plan ? &plan->plan.files : nullptr, index);
}

/// With no module, nothing needs a worker.
Expected<TargetArtefact> resolve(const Driver &driver, StringRef target, const bcr_module *module,
                                 Journal &journal) {
  if (module) {
    Job job{Product::FileList, {*module}};
    if (!target.empty())
      job.targets = {target.str()};
    Expected<Artefacts> listed = driver.run(job, journal);
    if (!listed)
      return listed.takeError();
    return std::move(listed->targets.front());
  }
  Expected<Plan> plan = driver.engine().resolve(target, nullptr, journal);
  if (!plan)
    return plan.takeError();
  if (Error error = storeGeneratedFiles(driver.system(), *plan, driver.options().llvmMajor))
    return error;
  return driver.describe(std::move(*plan), journal);
}

} // namespace

bcr_plan::bcr_plan(const Driver &driver, TargetArtefact artefact, bool hasCodeObject)
    : plan(std::move(artefact.plan)), target(plan.settings.target.str()),
      makeFingerprint(std::move(artefact.fingerprint)), symbols(std::move(artefact.symbols)),
      report(std::move(artefact.journal), &plan,
             [this, system = driver.system(), options = driver.options(),
              cached = artefact.isFromCache, times = artefact.times] {
               JsonObject object = planJson(system, options, plan, report.journal.trace);
               object["fingerprint"] = makeFingerprint();
               if (!symbols.empty())
                 object["symbols"] = symbolsJson(symbols);
               if (cached)
                 object["cached"] = *cached;
               if (options.timing == true)
                 object["timing"] = timesJson(times);
               return object;
             }) {
  for (const auto &[step, seconds] : artefact.times)
    report.timing += compose("{0,10:f1} ms  {1}\n", 1000 * seconds, step);
  if (hasCodeObject)
    report.readCodeObjects = [bytes = std::move(artefact.bytes)] {
      auto facts = llvm::expectedToOptional(readCodeObject(*bytes));
      return facts ? std::vector{std::move(*facts)} : std::vector<CodeObjectFacts>();
    };
}

bcr_error *bcr_resolve(const bcr_resolver *resolver, const char *target, const bcr_module *module,
                       bcr_plan **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_plan *> {
    Expected<StringRef> targetText = targetArgument(target);
    if (!targetText)
      return targetText.takeError();
    Expected<TargetArtefact> resolved = resolve(resolver->driver, *targetText, module, journal);
    if (!resolved)
      return resolved.takeError();
    journal = resolved->journal;
    if (Error error = checkStrict(resolver->driver.options(), journal.warnings))
      return error;
    return new bcr_plan(resolver->driver, std::move(*resolved));
  });
}

void bcr_plan_destroy(bcr_plan *plan) {
  delete plan;
}

const char *bcr_plan_target(const bcr_plan *plan) {
  return textOf(plan, &bcr_plan::target);
}

const char *bcr_plan_processor(const bcr_plan *plan) {
  return plan ? plan->plan.settings.target.processor.name.c_str() : nullptr;
}

unsigned bcr_plan_wave_size(const bcr_plan *plan) {
  return plan ? plan->plan.settings.waveSize : 0;
}

unsigned bcr_plan_code_object_version(const bcr_plan *plan) {
  return plan ? plan->plan.settings.codeObjectVersion : 0;
}

const char *bcr_plan_directory(const bcr_plan *plan) {
  return textOf(plan ? plan->plan.install.get() : nullptr, &Install::directory);
}

const char *bcr_plan_fingerprint(const bcr_plan *plan) {
  return plan ? plan->fingerprint.get(plan->makeFingerprint) : nullptr;
}

size_t bcr_plan_file_count(const bcr_plan *plan) {
  return plan ? plan->plan.files.size() : 0;
}

const char *bcr_plan_file_name(const bcr_plan *plan, size_t index) {
  return textOf(fileAt(plan, index), &PlannedFile::name);
}

const char *bcr_plan_file_path(const bcr_plan *plan, size_t index) {
  return textOf(fileAt(plan, index), &PlannedFile::path);
}

const char *bcr_plan_file_reason(const bcr_plan *plan, size_t index) {
  return textOf(fileAt(plan, index), &PlannedFile::reason);
}

bool bcr_plan_file_is_generated(const bcr_plan *plan, size_t index) {
  const PlannedFile *file = fileAt(plan, index);
  return file && file->generated;
}

const bcr_report *bcr_plan_report(const bcr_plan *plan) {
  return plan ? &plan->report : nullptr;
}
