#include "driver/driver.h"

#include "driver/build.h"
#include "driver/sources.h"
#include "object/bundle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>

namespace bcresolve {
namespace {

constexpr const char *workerName = "bcresolve-worker";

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

Pool::Policy workerPolicy(const System &system, const Options &options) {
  Setup setup{BCRESOLVE_VERSION, {}, options.builtInRoot, system.place(), currentFrontEnd()};
  for (const OptionRow &row : optionTable())
    // The host's business, and as text a time could round to none.
    setup.options.push_back(row.member == Option(&Options::timeout) ? ""
                                                                    : optionText(options, row));
  return {encode(setup), options.jobs};
}

/// The workers' LLVM and clang may be shared libraries, which a package update replaces alone.
std::function<std::string()> workerBuild(const ChildPrograms &programs) {
  return [folder = programs.folder] {
    return encode(buildIdOf(joinPath(folder, workerName)), buildIdOf(BCRESOLVE_WORKER_LLVM),
                  buildIdOf(joinPath(folder, sourceProgramName)),
                  buildIdOf(BCRESOLVE_WORKER_CLANG));
  };
}

/// Never at -O0, which is for debugging.
bool isQuick(const Job &job, const Options &options) {
  return job.quick.value_or(options.quick == true) && job.optimisationLevel > 0;
}

} // namespace

Driver::Driver(const System &system, const Options &options, std::string programFolder,
               uint64_t cacheBytes)
    : options_(options), engine_(system, options, options),
      programs_{std::move(programFolder), system.environment()},
      workers_(programs_, workerName, workerPolicy(system, options)),
      sourceWorkers_(programs_, sourceProgramName, {BCRESOLVE_VERSION, options.jobs}),
      fingerprinter_(std::make_shared<Fingerprinter>(system, options, workerBuild(programs_))),
      cache_(options.cacheDir, cacheBytes, *fingerprinter_) {}

std::function<std::string()> Driver::fingerprintOf(const Job &job, const Plan &plan,
                                                   Installs installs) const {
  return [fingerprinter = fingerprinter_, target = plan.settings.target.str(),
          installs = std::move(installs), broken = plan.brokenInstalls, libraries = job.libraries,
          way = encode(job.optimisationLevel, isQuick(job, options_))] {
    Digest digest;
    digest.add(fingerprinter->ofSearch(target, installs(), broken)).add(way);
    for (const Input &library : libraries)
      digest.add(*library.contents).add(encode(library.source));
    return digest.finish();
  };
}

TargetArtefact Driver::describe(Plan plan, Journal journal) const {
  auto fingerprint = fingerprintOf({}, plan, [search = plan.search] { return search->installs(); });
  return {std::move(plan), std::move(journal), std::move(fingerprint)};
}

Expected<Artefacts> Driver::run(const Job &given, Journal &journal,
                                const Supervision &supervision) const {
  if (given.inputs.empty())
    return invalidJob("the job has no input", "add a module to it");
  Job job = given;
  job.quick = isQuick(given, options_);
  if (Error error = targetsOf(given).moveInto(job.targets))
    return error;
  Artefacts artefacts;
  if (Error error =
          Build(*this, std::move(job), supervision).run(journal).moveInto(artefacts.targets))
    return error;
  artefacts.bytes = given.targets.size() > 1
                        ? std::make_shared<const std::string>(bundleOf(artefacts.targets))
                        : artefacts.targets.front().bytes;
  return artefacts;
}

} // namespace bcresolve
