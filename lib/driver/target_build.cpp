#include "driver/target_build.h"

#include "compat/intrinsic_names.h"
#include "driver/back_end_errors.h"
#include "driver/containers.h"
#include "driver/driver_parts.h"
#include "driver/kernel_checks.h"
#include "driver/openmp_runtime.h"
#include "driver/worker_findings.h"
#include "libraries/target_attributes.h"
#include "object/inspect.h"
#include "support/front_end.h"

#include <llvm/Config/llvm-config.h>

namespace bcresolve {

Expected<std::optional<WorkerRequest>> TargetBuild::advance(const Records *reply) {
  if (reply)
    return awaited_.empty() ? finish(*reply) : storeFunctions(*reply);
  return start();
}

Error TargetBuild::read() {
  const Request &request = parts_.engine.request();
  const bool isForLaterLlvm =
      !job_.generatesCode() && request.llvmMajor.value_or(0) > LLVM_VERSION_MAJOR;
  Expected<Program> program = Program::read(
      job_, target_, isForLaterLlvm ? IntrinsicsFor::LaterLlvm : IntrinsicsFor::ThisLlvm);
  if (!program)
    return program.takeError();
  program_.emplace(std::move(*program));
  const llvm::Module &module = program_->module.get();
  // What `link` writes may be on its way to clang's linker, which brings the runtime itself.
  if (!artefact_.openMpRuntime.empty() ||
      (request.language != Language::OpenMp && !(job_.generatesCode() && isOpenMpModule(module))))
    return Error::success();
  std::optional<Input> runtime;
  if (Error error = findOpenMpRuntime(parts_.engine.system(), module, target_).moveInto(runtime))
    return error;
  if (!runtime)
    return Error::success();
  artefact_.openMpRuntime = runtime->path;
  Expected<std::vector<Input>> members = expandArchives(*runtime);
  if (!members)
    return members.takeError();
  llvm::append_range(job_.libraries, *members);
  return read();
}

Expected<PendingLink> TargetBuild::prepareLink(Journal &journal) {
  if (Error error = read())
    return error;
  journal.warnings = program_->module.warnings;
  std::vector<std::string> definedByObjects;
  for (const ObjectInput &object : program_->objects)
    llvm::append_range(definedByObjects, object.facts.strongSymbols);
  // In code, a foreign symbol is an error only if it survives optimisation.
  const auto foreign = job_.generatesCode() ? ForeignSymbols::Allow : ForeignSymbols::Warn;
  return parts_.engine.prepareLink(program_->module.get(), target_, foreign, journal,
                                   definedByObjects);
}

TargetBuild::Step TargetBuild::start() {
  Expected<PendingLink> link = prepareLink(artefact_.journal);
  if (!link)
    return link.takeError();
  artefact_.plan = std::move(link->plan);
  artefact_.fingerprint = parts_.fingerprintOf(job_, artefact_.plan);
  if (!job_.generatesCode()) {
    link->carryOut();
    return writeIr();
  }

  if (Error error = checkBackEndKnows(artefact_.plan.settings))
    return error;
  const std::optional<Records> cached = findInCache();
  artefact_.isFromCache = cached.has_value();
  if (cached)
    return finish(*cached);
  // Assembly could not carry the functions' machine code, an object's kernel cannot allow for it,
  // and it is for one variant.
  if (parts_.isQuick(job_) && job_.product == Product::CodeObject && program_->objects.empty() &&
      !artefact_.plan.hasVariants)
    libraryCalls_.emplace(program_->module.get());
  link->carryOut();
  return findFunctions();
}

TargetBuild::Step TargetBuild::writeIr() {
  const ParsedModule &linked = program_->module;
  if (Error error = linked.verify())
    return error;
  undisguiseIntrinsics(linked.get());
  const std::optional<unsigned> reader = parts_.engine.request().llvmMajor;
  if (reader && *reader < LLVM_VERSION_MAJOR)
    artefact_.journal.warnings.push_back(
        warning(BCR_WARNING_OUTPUT_TOO_NEW,
                compose("the output is LLVM {0}'s IR, which LLVM {1} may not read",
                        LLVM_VERSION_MAJOR, *reader),
                compose("have LLVM {0} itself link the files that `bcresolve-ls` lists", *reader)));
  artefact_.bytes = std::make_shared<const std::string>(
      job_.product == Product::IrText ? linked.text() : linked.bitcode());
  return std::nullopt;
}

std::optional<Records> TargetBuild::findInCache() {
  if (!parts_.cache.checkFolder(artefact_.journal.warnings))
    return std::nullopt;
  Digest digest;
  digest.add(setting()).add(job_.product == Product::Assembly ? "assembly" : "code object");
  for (const Input &input : job_.inputs)
    digest.add(*input.contents);
  cacheKey_ = digest.finish();
  const std::optional<std::string> entry = parts_.cache.find(cacheKey_);
  return entry ? Records::parse(*entry) : std::nullopt;
}

TargetBuild::Step TargetBuild::findFunctions() {
  if (libraryCalls_ && !artefact_.plan.settings.asan)
    for (std::string &name : libraryCalls_->callees()) {
      if (std::optional<std::string> code = parts_.functions.find(functionKey(name)))
        functions_[name] = std::move(*code);
      else
        awaited_.push_back(std::move(name));
    }
  return requestFunctions();
}

/// Apart from the kernel's request, which is then the same whether or not the functions were known.
TargetBuild::Step TargetBuild::requestFunctions() {
  if (awaited_.empty())
    return requestCode();
  if (Error error = program_->module.verify())
    return error;
  Records request = newRequest();
  request.add("bitcode", program_->module.bitcode());
  for (const std::string &name : awaited_)
    request.add("extract", name);
  return toWorker(request);
}

TargetBuild::Step TargetBuild::storeFunctions(const Records &reply) {
  const std::vector<std::string> answers = reply.all("function");
  for (const auto &[name, code] : llvm::zip(awaited_, answers)) {
    parts_.functions.store(functionKey(name), code);
    functions_[name] = code;
  }
  // If the worker failed on a function, that one is inlined, where it either works or is reported.
  const size_t settled = std::min(answers.size() + 1, awaited_.size());
  awaited_.erase(awaited_.begin(), awaited_.begin() + static_cast<ptrdiff_t>(settled));
  return requestFunctions();
}

TargetBuild::Step TargetBuild::requestCode() {
  Records request = newRequest();
  std::vector<std::string> compiled;
  for (auto &[name, code] : functions_)
    if (!code.empty()) {
      compiled.push_back(name);
      request.add("function", std::move(code));
    }
  if (!compiled.empty())
    libraryCalls_->makeExternal(compiled);
  if (Error error = program_->module.verify())
    return error;
  if (job_.product == Product::Assembly)
    request.add("assembly");
  program_->addTo(request);
  if (parts_.isQuick(job_))
    request.add("quick");
  return toWorker(request);
}

Error TargetBuild::check(const Records &reply, StringRef record) {
  const Plan &plan = artefact_.plan;
  if (Error error = checkWorkersReply(reply, record, *program_, plan, artefact_.journal.warnings))
    return error;
  if (job_.product != Product::CodeObject)
    return Error::success();
  if (watcher_.generated)
    watcher_.generated(reply.valueOf(record));
  // What is in the cache has passed these.
  if (artefact_.isFromCache == true)
    return Error::success();
  const llvm::Module &module = program_->module.get();
  Expected<CodeObjectFacts> facts =
      inspectCodeObject(reply.valueOf(record), module, plan.settings, program_->hasIr);
  if (!facts)
    return facts.takeError();
  if (Error error = checkCallsBetween(program_->objects, module, reply))
    return error;
  return checkKernels(*facts, reply, plan.settings.target.processor);
}

/// What stood in the way may be dead code, or the registers of a function that was compiled apart.
TargetBuild::Step TargetBuild::redoThoroughly() {
  job_.quick = false;
  libraryCalls_.reset();
  functions_.clear();
  Journal repeated;
  Expected<PendingLink> link = prepareLink(repeated);
  if (!link)
    return link.takeError();
  link->carryOut();
  return requestCode();
}

TargetBuild::Step TargetBuild::finish(const Records &reply) {
  const char *record = job_.product == Product::Assembly ? "assembly" : "code-object";
  const Warnings earlier = artefact_.journal.warnings;
  if (Error error = check(reply, record)) {
    if (!parts_.isQuick(job_))
      return error;
    llvm::consumeError(std::move(error));
    artefact_.journal.warnings = earlier;
    return redoThoroughly();
  }
  artefact_.bytes = std::make_shared<const std::string>(reply.valueOf(record));
  if (!cacheKey_.empty() && artefact_.isFromCache == false)
    parts_.cache.store(cacheKey_, reply.serialise());
  libraryCalls_.reset();
  program_.reset();
  return std::nullopt;
}

Records TargetBuild::newRequest() const {
  const Settings &settings = artefact_.plan.settings;
  Records request;
  request.add("processor", settings.target.processor.name)
      .add("features", chosenFeatures(settings))
      .add("level", std::to_string(job_.optimisationLevel));
  return request;
}

WorkerRequest TargetBuild::toWorker(const Records &request) const {
  return {request.serialise(),
          {"code generation",
           compose("check the memory and {0}; {1}", optionName(Option::Timeout), howToReproduce()),
           parts_.options.timeLimit}};
}

const std::string &TargetBuild::setting() {
  if (setting_.empty())
    setting_ = parts_.settingOf(job_, artefact_.plan);
  return setting_;
}

std::string TargetBuild::functionKey(StringRef name) {
  return Digest().add(setting()).add("function").add(name).finish();
}

} // namespace bcresolve
