#include "driver/job_cache.h"

#include "resolver/fingerprint.h"
#include "target/machine.h"

namespace bcresolve {

BCRESOLVE_FIELDS(JobEntry::Value, plan, installs, journal, code);

namespace {

using StoredJob = std::pair<JobEntry::Value, std::vector<std::optional<FileStamp>>>;

} // namespace

JobEntry::JobEntry(const CodeCache &cache, const Engine &engine, const Options &options,
                   const Job &job, StringRef target)
    : cache_(cache), system_(engine.system()), searchState_(engine.searchState()) {
  Digest digest;
  digest.add(searchState_).add(target);
  digest.add(
      encode(job.product, job.optimisationLevel, job.quick, currentFrontEnd(), job.inputs.size()));
  for (const OptionRow &row : optionTable())
    if (row.shapesLink)
      digest.add(optionText(options, row));
  if (Warnings warnings; target.empty())
    digest.add(encode(visibleTargets(findGpus(system_, warnings)))).add(encode(warnings));
  // The names are in the reasons and the warnings.
  for (const std::vector<Input> *files : {&job.inputs, &job.libraries})
    for (const Input &file : *files)
      digest.add(file.name).add(*file.contents);
  key_ = digest.finish();
}

std::vector<std::optional<FileStamp>> JobEntry::stampsOf(const Plan &plan) const {
  std::vector<std::optional<FileStamp>> stamps;
  for (const PlannedFile &file : plan.files)
    if (file.control && !file.generated)
      stamps.push_back(system_.stamp(file.path));
  return stamps;
}

std::optional<JobEntry::Value> JobEntry::find() const {
  std::optional<StoredJob> stored = decode<StoredJob>(cache_.find(key_).value_or(""));
  if (!stored || stored->second != stampsOf(stored->first.plan))
    return std::nullopt;
  return std::move(stored->first);
}

void JobEntry::store(const Linked &linked, const Journal &journal,
                     std::shared_ptr<const std::string> code) const {
  if (linked.searchState == searchState_ && linked.plan.brokenInstalls == 0 &&
      linked.openMpRuntime.empty())
    cache_.store(key_, encode(Value{linked.plan, linked.installs, journal, std::move(code)},
                              stampsOf(linked.plan)));
}

} // namespace bcresolve
