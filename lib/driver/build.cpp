#include "driver/build.h"

#include "driver/saved_steps.h"
#include "link/closure.h"
#include "link/foreign_symbols.h"
#include "protocol/placeholders.h"
#include "support/fork_lock.h"

namespace bcresolve {
namespace {

Diagnostic undefinedSymbolError(ArrayRef<std::string> names, const Linked &linked) {
  const std::string &name = names.front();
  const auto user = linked.users.find(name);
  Diagnostic error{
      BCR_ERROR_UNDEFINED_SYMBOL,
      "undefined symbol " + readableName(name),
      adviceForForeignSymbol(name),
      {{"used by", user == linked.users.end() ? linked.origin.moduleName : user->second}}};
  for (const InputObject &object : linked.objects) {
    const auto facts = llvm::expectedToOptional(readCodeObject(*object.file.contents));
    if (!facts || !llvm::is_contained(facts->undefinedSymbols, name))
      continue;
    error.notes.front().text = object.file.name;
    if (isDeviceLibraryName(name))
      error.fix = "give its LLVM IR in place of the object: a kernel's registers are counted when "
                  "its code is generated, so the libraries must be linked before that";
    break;
  }
  return error.mentionOthers(names);
}

/// The host's callback may need a lock that a forking thread holds.
void tell(const std::function<void(size_t, size_t)> &callback, size_t done, size_t total) {
  const ForkUnlock unlock;
  if (callback)
    callback(done, total);
}

} // namespace

Build::Build(const Driver &driver, Job job, const Supervision &supervision)
    : driver_(driver), job_(std::move(job)), supervision_(supervision) {
  constexpr double usualSeconds = 3600;
  const Seconds limit =
      supervision.timeLimit.value_or(Seconds(driver.options().timeout.value_or(usualSeconds)));
  activity_ = {job_.generatesCode() ? "code generation" : "the link",
               compose("check the memory and {0}; to look closer, use {1} and give the IR to llc",
                       optionName(&Options::timeout), optionName(&Options::saveTemps)),
               limit * job_.targets.size(), supervision.isCancelled};
  targets_.reserve(job_.targets.size());
  for (const std::string &name : job_.targets)
    targets_.push_back({name, job_});
}

Expected<std::vector<TargetArtefact>> Build::run(Journal &journal) {
  if (Error error = takeSteps()) {
    if (failed_)
      journal = std::move(failed_->artefact.journal);
    return error;
  }
  std::vector<TargetArtefact> artefacts;
  artefacts.reserve(targets_.size());
  for (Target &target : targets_)
    artefacts.push_back(std::move(target.artefact));
  return artefacts;
}

Error Build::takeSteps() {
  if (Error error = checkCancelled(activity_))
    return error;
  usesCache_ = job_.generatesCode() && supervision_.usesCache &&
               driver_.options().saveTemps.empty() && driver_.cache_.checkFolder(ofCache_);
  if (Error error = compileSources())
    return error;
  findInCache();
  if (Error error = link())
    return error;
  if (Error error = compileFunctions())
    return error;
  if (Error error = generateParts())
    return error;
  return join();
}

Error Build::compileSources() {
  struct Source {
    Target *target;
    Input *file;
    SourceRequest request;
    std::string key;
  };
  std::vector<Source> sources;
  for (Target &target : targets_)
    for (Input &file : llvm::concat<Input>(target.job.inputs, target.job.libraries)) {
      if (!file.source)
        continue;
      Expected<SourceRequest> request =
          sourceRequestFor(driver_.engine(), driver_.programs().folder, job_, file, target.name);
      if (!request)
        return blame(target, takeDiagnostic(request.takeError()));
      const std::string key = usesCache_ ? Digest().add(encode(*request)).finish() : "";
      auto stored = usesCache_ ? findCompiled(driver_.cache_, driver_.system(), key) : std::nullopt;
      if (!stored)
        sources.push_back({&target, &file, std::move(*request), key});
      else if (Error error = takeSource(target, file, std::move(*stored)))
        return error;
    }
  const auto take = [&](size_t index, Reply<CompiledSource> reply) -> Error {
    const Source &source = sources[index];
    if (Error error = absorb(*source.target, reply.report))
      return error;
    if (usesCache_)
      driver_.cache_.store(source.key, encode(*reply.result));
    return takeSource(*source.target, *source.file, std::move(*reply.result));
  };
  Activity activity = activity_;
  activity.name = "clang";
  activity.fix =
      compose("look in the source for a template or an include without end, or raise {0}",
              optionName(&Options::timeout));
  return askWorkers(
      driver_.sourceWorkers_, sources.size(), [&](size_t index) { return sources[index].request; },
      take, activity);
}

Error Build::takeSource(Target &target, Input &file, CompiledSource compiled) {
  for (const std::string &name : file.source->names)
    if (!compiled.symbols.count(name))
      return blame(target,
                   {BCR_ERROR_SOURCE,
                    compose("{0} names no kernel or variable of {1}", quote(name), file.name),
                    "give a name such as scale<float>"});
  target.artefact.symbols.merge(compiled.symbols);
  llvm::append_range(target.ofSources, compiled.warnings);
  for (const auto &[path, description] : compiled.files)
    if (!description.empty())
      target.artefact.headers.push_back(path);
  file = Input::of(file.name, std::move(compiled.bitcode));
  return Error::success();
}

void Build::findInCache() {
  if (!usesCache_)
    return;
  for (Target &target : targets_) {
    target.entry.emplace(driver_.cache_, driver_.engine(), driver_.options(), target.job,
                         target.name);
    std::optional<JobEntry::Value> found = target.entry->find();
    if (!found)
      continue;
    target.entry.reset();
    target.linked = {std::move(found->plan), std::move(found->installs)};
    target.artefact.journal = std::move(found->journal);
    target.artefact.isFromCache = true;
    driver_.engine().log(target.artefact.journal, &target.linked.plan);
    finish(target, std::move(found->code));
  }
}

Error Build::link() {
  const std::vector<Target *> targets = unfinished();
  const auto request = [&](size_t index) {
    return LinkRequest{targets[index]->job, targets[index]->name};
  };
  const auto take = [&](size_t index, Reply<Linked> reply) -> Error {
    Target &target = *targets[index];
    if (!reply.report.journal.trace.empty())
      driver_.engine().log(reply.report.journal, reply.result ? &reply.result->plan : nullptr);
    target.artefact.journal.trace = std::move(reply.report.journal.trace);
    target.linked = std::move(reply.result).value_or(Linked());
    if (Error error = absorb(target, reply.report))
      return error;
    llvm::append_range(target.artefact.journal.warnings, ofCache_);
    target.generated.resize(target.linked.parts.size());
    partCount_ += target.linked.parts.size();
    if (job_.generatesCode())
      target.artefact.isFromCache = usesCache_;
    else
      finish(target, std::make_shared<const std::string>(std::move(target.linked.ir)));
    return Error::success();
  };
  return askWorkers(driver_.workers(), targets.size(), request, take, activity_);
}

Error Build::compileFunctions() {
  std::vector<Work> works;
  for (Target *target : unfinished())
    for (const auto &[index, part] : llvm::enumerate(target->linked.parts))
      for (const std::string &name : part.callees)
        if (const Linked &linked = target->linked;
            target->functions.try_emplace(name, LibraryFunction{name}).second)
          works.push_back({target, index,
                           Digest()
                               .add(encode(linked.machine, linked.plan.settings, name))
                               .add(linked.plan.install->identity())
                               .finish(),
                           name});
  const auto request = [](const Work &work) {
    const Linked &linked = work.target->linked;
    return FunctionRequest{linked.machine, linked.parts[work.part].bitcode, work.function};
  };
  // If the worker fails on a function, that one is inlined, where it either works or is reported.
  const auto take = [&](const Work &work, Reply<LibraryFunction> reply) {
    work.target->functions[work.function] = reply.result.value_or(LibraryFunction{work.function});
    reply.report = {{}, {}, std::move(reply.report.times), {}};
    return absorb(*work.target, reply.report);
  };
  return obtain(std::move(works), request, take);
}

GenerateRequest Build::requestFor(const Work &work) const {
  const Linked &linked = work.target->linked;
  const Part &part = linked.parts[work.part];
  GenerateRequest request{linked.machine, part.bitcode, part.isQuick};
  for (const std::string &name : part.callees)
    if (const LibraryFunction &function = work.target->functions.at(name); !function.object.empty())
      request.functions.push_back(function);
  for (const InputObject &object : linked.objects)
    request.objects.push_back(object.file.contents);
  return request;
}

Error Build::generateParts() {
  std::vector<Work> works, unfit, none;
  for (Target *target : unfinished())
    for (size_t index = 0; index < target->linked.parts.size(); ++index)
      works.push_back({target, index, ""});
  if (partCount_ > 0)
    tell(supervision_.finishedPart, 0, partCount_);
  if (Error error = generateParts(std::move(works), unfit))
    return error;
  // What stood in the way may be dead code, or the registers of a function that was compiled apart.
  for (const Work &work : unfit) {
    Part &part = work.target->linked.parts[work.part];
    part.isQuick = false;
    part.callees.clear();
  }
  return generateParts(std::move(unfit), none);
}

Error Build::generateParts(std::vector<Work> works, std::vector<Work> &unfit) {
  const auto partOf = [](const Work &work) -> Part & {
    return work.target->linked.parts[work.part];
  };
  for (Work &work : works)
    work.key = Digest().add(encode(requestFor(work))).finish();
  // An error should come soon, and the largest must not be the last to start.
  llvm::sort(works, [&](const Work &first, const Work &second) {
    return std::tuple(partOf(first).mayFail, partOf(first).bitcode.size(), second.target,
                      second.part) > std::tuple(partOf(second).mayFail,
                                                partOf(second).bitcode.size(), first.target,
                                                first.part);
  });
  const auto request = [&](const Work &work) {
    work.target->artefact.isFromCache = false;
    GenerateRequest whole = requestFor(work);
    whole.origin = work.target->linked.origin;
    return whole;
  };
  const auto take = [&](const Work &work, Reply<Generated> reply) -> Error {
    Target &target = *work.target;
    if (partOf(work).isQuick &&
        (!reply.result || reply.result->spills || !reply.result->undefined.empty())) {
      unfit.push_back(work);
      return Error::success();
    }
    if (reply.result && !reply.result->undefined.empty())
      reply.report.error = undefinedSymbolError(reply.result->undefined, target.linked);
    if (Error error = absorb(target, reply.report, work.part))
      return error;
    target.generated[work.part] = std::move(*reply.result);
    tell(supervision_.finishedPart, ++partsDone_, partCount_);
    return Error::success();
  };
  return obtain(std::move(works), request, take);
}

Error Build::join() {
  for (Target *target : unfinished()) {
    for (const auto &[part, generated] : llvm::zip(target->linked.parts, target->generated))
      for (Diagnostic &warning : generated.warnings)
        target->artefact.journal.warnings.push_back(restoreNames(std::move(warning), part.names));
    if (job_.product == Product::Assembly)
      finish(*target, std::make_shared<const std::string>(std::move(target->generated[0].code)));
  }
  const std::vector<Target *> targets = unfinished();
  const auto request = [&](size_t index) {
    const Linked &linked = targets[index]->linked;
    JoinRequest whole{linked.machine, {}, {}, linked.objects, linked.expectation, linked.origin};
    std::set<std::string> called;
    for (const auto &[part, generated] : llvm::zip(linked.parts, targets[index]->generated)) {
      whole.parts.push_back({std::move(generated.code), part.names});
      called.insert(part.callees.begin(), part.callees.end());
    }
    for (const std::string &name : called)
      if (const std::string &object = targets[index]->functions.at(name).object; !object.empty())
        whole.functions.push_back(object);
    return whole;
  };
  const auto take = [&](size_t index, Reply<Generated> reply) -> Error {
    Target &target = *targets[index];
    if (reply.result && !reply.result->undefined.empty())
      reply.report.error = undefinedSymbolError(reply.result->undefined, target.linked);
    if (Error error = absorb(target, reply.report))
      return error;
    finish(target, std::make_shared<const std::string>(std::move(reply.result->code)));
    return Error::success();
  };
  return askWorkers(driver_.workers(), targets.size(), request, take, activity_);
}

/// Gives `take` a reply for each of `works`: from the cache, from whoever else is making one with
/// the same key, or from a worker.
template <typename MakeRequest, typename Take>
Error Build::obtain(std::vector<Work> works, MakeRequest request, Take take) {
  using Result = typename decltype(request(works.front()))::Result;
  using Claimed = std::pair<const Work *, SharedResults::Claim>;
  while (!works.empty()) {
    std::vector<Claimed> own, others;
    for (const Work &work : works) {
      // Library functions are few, and each quick compile needs some.
      auto claim = driver_.results_.claim(work.key, /*keeps=*/!work.function.empty());
      if (claim.isMaker() && usesCache_)
        if (std::optional<std::string> stored = driver_.cache_.find(work.key)) {
          claim.publish(std::move(*stored));
          others.emplace_back(&work, std::move(claim));
          continue;
        }
      (claim.isMaker() ? own : others).emplace_back(&work, std::move(claim));
    }
    const auto publish = [&](size_t index, Reply<Result> reply) {
      if (reply.result) {
        std::string bytes = encode(*reply.result);
        if (usesCache_)
          driver_.cache_.store(own[index].first->key, bytes);
        own[index].second.publish(std::move(bytes));
      }
      return take(*own[index].first, std::move(reply));
    };
    if (Error error = askWorkers(
            driver_.workers(), own.size(), [&](size_t index) { return request(*own[index].first); },
            publish, activity_))
      return error;
    // Before any wait, so that no two threads wait for each other.
    own.clear();
    std::vector<Work> orphans;
    for (const auto &[work, claim] : others) {
      Expected<const std::string *> bytes = claim.await(activity_);
      if (!bytes)
        return bytes.takeError();
      if (!*bytes)
        orphans.push_back(*work);
      else if (Error error = take(*work, {{}, decode<Result>(**bytes).value_or(Result())}))
        return error;
    }
    works = std::move(orphans);
  }
  return Error::success();
}

std::vector<Build::Target *> Build::unfinished() {
  std::vector<Target *> found;
  for (Target &target : targets_)
    if (!target.artefact.bytes)
      found.push_back(&target);
  return found;
}

void Build::finish(Target &target, std::shared_ptr<const std::string> bytes) {
  TargetArtefact &artefact = target.artefact;
  if (target.entry)
    target.entry->store(target.linked, artefact.journal, bytes);
  // Two sources can give one module, and so share the entry, but not their warnings.
  Warnings &warnings = artefact.journal.warnings;
  warnings.insert(warnings.begin(), target.ofSources.begin(), target.ofSources.end());
  artefact.bytes = std::move(bytes);
  artefact.openMpRuntime = std::move(target.linked.openMpRuntime);
  artefact.plan = std::move(target.linked.plan);
  artefact.fingerprint = driver_.fingerprintOf(
      job_, artefact.plan, [installs = std::move(target.linked.installs)] { return installs; });
  tell(supervision_.finishedTarget, ++targetsDone_, targets_.size());
}

/// Takes what a worker has reported, and fails if that is an error.
Error Build::absorb(Target &target, Report &report, std::optional<size_t> part) {
  const ArrayRef<std::string> names =
      part ? ArrayRef(target.linked.parts[*part].names) : ArrayRef<std::string>();
  for (Diagnostic &warning : report.journal.warnings)
    target.artefact.journal.warnings.push_back(restoreNames(std::move(warning), names));
  if (driver_.options().timing == true)
    addTimes(target.artefact.times, report.times);
  for (const auto &[step, text] : report.temporaries)
    if (Error error = saveStep(driver_, job_, target.name, part, step, restoreNames(text, names)))
      return blame(target, takeDiagnostic(std::move(error)));
  return report.error ? blame(target, restoreNames(std::move(*report.error), names))
                      : Error::success();
}

Error Build::blame(Target &target, Diagnostic error) {
  failed_ = &target;
  if (targets_.size() > 1)
    error.notes.push_back({"target", target.name});
  return fail(std::move(error));
}

} // namespace bcresolve
