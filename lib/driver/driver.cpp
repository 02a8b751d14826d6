#include "driver/driver.h"

#include "driver/containers.h"
#include "driver/driver_parts.h"
#include "driver/target_build.h"
#include "object/bundle.h"
#include "resolver/engine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>

namespace bcresolve {
namespace {

/// Empty if there is no such program.
std::string buildIdOf(StringRef path) {
  const auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
  return file ? llvm::toHex(llvm::object::getBuildID(file->getBinary())) : "";
}

Error invalidJob(std::string message, std::string fix) {
  return fail(BCR_ERROR_INVALID_ARGUMENT, std::move(message), std::move(fix));
}

/// HIP takes the first entry that fits the GPU, and clang refuses the same pairs.
Error checkDistinct(const TargetId &first, const TargetId &second) {
  if (first.processor.name != second.processor.name ||
      (first.xnack.has_value() == second.xnack.has_value() &&
       first.sramEcc.has_value() == second.sramEcc.has_value()))
    return Error::success();
  return fail(
      BCR_ERROR_CONFLICT,
      compose("one bundle cannot hold both {0} and {1}, since a GPU could take either", first.str(),
              second.str()),
      compose("give each feature in every target for {0}, or in none", first.processor.name));
}

/// Canonical, and each once. One empty target stands for the default.
Expected<std::vector<std::string>> targetsOf(const Job &job) {
  if (job.targets.size() > 1 && job.product != Product::CodeObject)
    return invalidJob(
        compose("{0} targets were given, and only code objects can be bundled", job.targets.size()),
        "give one target at a time");
  std::vector<TargetId> ids;
  std::vector<std::string> names;
  for (const std::string &text : job.targets) {
    Expected<TargetId> id = parseTargetId(text);
    if (!id)
      return id.takeError();
    if (llvm::is_contained(names, id->str()))
      continue;
    for (const TargetId &earlier : ids)
      if (Error error = checkDistinct(earlier, *id))
        return error;
    names.push_back(id->str());
    ids.push_back(std::move(*id));
  }
  if (names.empty())
    names.emplace_back();
  return names;
}

std::string bundleOf(ArrayRef<TargetArtefact> targets) {
  std::vector<BundleEntry> entries;
  // A chip's own code comes before its family's, which it would also take.
  for (const bool generic : {false, true})
    for (const TargetArtefact &each : targets)
      if (const TargetId &id = each.plan.settings.target; id.processor.isGeneric() == generic)
        entries.push_back({id.str(), *each.bytes});
  return writeBundle(entries);
}

std::string withOptions(StringRef fingerprint, unsigned level, bool isQuick,
                        ArrayRef<Input> libraries) {
  Digest digest;
  digest.add(fingerprint).add(compose("-O{0} {1}", level, isQuick));
  for (const Input &library : libraries)
    digest.add(*library.contents);
  return digest.finish();
}

class OneRequest final : public Errand {
public:
  explicit OneRequest(WorkerRequest request) : request_(std::move(request)) {}

  Expected<std::optional<WorkerRequest>> advance(const Records *given) override {
    if (given)
      reply = *given;
    return std::exchange(request_, std::nullopt);
  }

  Records reply;

private:
  std::optional<WorkerRequest> request_;
};

} // namespace

std::function<std::string()> Driver::Parts::fingerprintOf(const Job &job, const Plan &plan) const {
  return [fingerprinter = fingerprinter, target = plan.settings.target.str(), choice = plan.choice,
          level = job.optimisationLevel, quick = isQuick(job), libraries = job.libraries] {
    return withOptions(fingerprinter->ofSearch(target, choice), level, quick, libraries);
  };
}

std::string Driver::Parts::settingOf(const Job &job, const Plan &plan) const {
  return withOptions(fingerprinter->ofInstall(plan.settings.target.str(), plan.install),
                     job.optimisationLevel, isQuick(job), job.libraries) +
         plan.settings.identity();
}

Driver::Driver(const Engine &engine, Children children, DriverOptions options) {
  // The worker's LLVM may be a shared library, which a package update replaces by itself.
  const auto codeGenerator = [worker = joinPath(children.folder, "bcresolve-worker")] {
    return buildIdOf(worker) + " " + buildIdOf(BCRESOLVE_WORKER_LLVM);
  };
  // NOLINTNEXTLINE(modernize-make-unique): before C++20 that cannot make an aggregate.
  parts_.reset(
      new Parts{engine, std::move(children), std::move(options),
                std::make_shared<Fingerprinter>(engine.system(), engine.request(), codeGenerator)});
}

Driver::~Driver() = default;

Expected<Records> Driver::ask(WorkerRequest request, const Watcher &watcher) const {
  OneRequest errand(std::move(request));
  size_t failed = 0;
  if (Error error = runErrands({&errand}, parts_->workers, parts_->children, watcher, failed))
    return error;
  return std::move(errand.reply);
}

TargetArtefact Driver::describe(Plan plan, Journal journal) const {
  auto fingerprint = parts_->fingerprintOf({}, plan);
  return {std::move(plan), std::move(journal), std::move(fingerprint), nullptr};
}

Expected<Artefacts> Driver::run(const Job &given, Journal &journal, const Watcher &watcher) const {
  if (given.inputs.empty())
    return invalidJob("the job has no input", "add a module to it");
  Job job = given;
  if (Error error = expandArchives(given.libraries).moveInto(job.libraries))
    return error;
  Expected<std::vector<std::string>> targets = targetsOf(job);
  if (!targets)
    return targets.takeError();
  if (targets->size() > 1)
    parts_->engine.makeRoomFor(targets->size());

  std::vector<std::unique_ptr<TargetBuild>> builds;
  std::vector<Errand *> errands;
  for (std::string &target : *targets) {
    builds.push_back(std::make_unique<TargetBuild>(*parts_, job, std::move(target), watcher));
    errands.push_back(builds.back().get());
  }
  size_t failed = 0;
  if (Error error = runErrands(errands, parts_->workers, parts_->children, watcher, failed)) {
    journal = std::move(builds[failed]->artefact().journal);
    if (builds.size() == 1 || peekErrorCode(error) == BCR_ERROR_CANCELLED)
      return error;
    Diagnostic diagnostic = takeDiagnostic(std::move(error));
    diagnostic.notes.push_back({"target", builds[failed]->target()});
    return fail(std::move(diagnostic));
  }

  Artefacts artefacts;
  for (const auto &build : builds)
    artefacts.targets.push_back(std::move(build->artefact()));
  artefacts.bytes = job.targets.size() > 1
                        ? std::make_shared<const std::string>(bundleOf(artefacts.targets))
                        : artefacts.targets.front().bytes;
  return artefacts;
}

} // namespace bcresolve
