#include "worker/link/link.h"

#include "export/generated_files.h"
#include "libraries/target_attributes.h"
#include "link/exports.h"
#include "link/function_words.h"
#include "link/module_facts.h"
#include "llvm_versions/llvm_compat.h"
#include "search/search.h"
#include "translate/intrinsic_names.h"
#include "worker/codegen/back_end.h"
#include "worker/codegen/library_calls.h"
#include "worker/codegen/prepare.h"
#include "worker/codegen/quick_pipeline.h"
#include "worker/codegen/undefined_symbols.h"
#include "worker/diagnostics.h"
#include "worker/link/canonical.h"
#include "worker/link/containers.h"
#include "worker/link/inputs.h"
#include "worker/link/openmp_runtime.h"
#include "worker/link/split.h"
#include "worker/no_files.h"
#include "worker/reply.h"

#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

/// With OpenMP's runtime, if it needs that.
Expected<Program> readProgram(const Engine &engine, Job job, StringRef target, Linked &linked) {
  const Request &request = engine.request();
  const bool isForLaterLlvm =
      job.product == Product::FileList ||
      (!job.generatesCode() && request.llvmMajor.value_or(0) > LLVM_VERSION_MAJOR);
  const auto read = [&]() -> Expected<Program> {
    if (Error error = expandArchives(job.libraries).moveInto(job.libraries))
      return error;
    return Program::read(job, target,
                         isForLaterLlvm ? IntrinsicsFor::LaterLlvm : IntrinsicsFor::ThisLlvm);
  };
  Expected<Program> program = read();
  if (!program || job.product == Product::FileList)
    return program;
  const llvm::Module &module = program->module.get();
  // What `link` writes may be on its way to clang's linker, which brings the runtime itself.
  if (request.language != Language::OpenMp && !(job.generatesCode() && isOpenMpModule(module)))
    return program;
  std::optional<Input> runtime;
  if (Error error = findOpenMpRuntime(engine.system(), module, target).moveInto(runtime))
    return error;
  if (!runtime)
    return program;
  linked.openMpRuntime = runtime->path;
  job.libraries.push_back(std::move(*runtime));
  return read();
}

Error listFiles(const Engine &engine, const Program &program, StringRef target, Linked &linked) {
  if (Error error =
          engine.resolve(target, &program.module.get(), report().journal).moveInto(linked.plan))
    return error;
  return storeGeneratedFiles(engine.system(), linked.plan, engine.request().llvmMajor);
}

Error linkLibraries(const Engine &engine, const Program &program, const LinkRequest &request,
                    Linked &linked) {
  Journal &journal = report().journal;
  journal.warnings = program.module.warnings;
  std::vector<std::string> definedByObjects;
  for (const ObjectInput &object : program.objects)
    llvm::append_range(definedByObjects, object.facts.strongSymbols);
  Expected<PendingLink> link =
      engine.prepareLink(program.module.get(), request.target,
                         request.job.generatesCode() ? LinkPurpose::Compile : LinkPurpose::Link,
                         journal, definedByObjects);
  if (!link)
    return link.takeError();
  linked.plan = std::move(link->plan);
  const std::string &processor = linked.plan.settings.target.processor.name;
  if (request.job.generatesCode() && !llvmKnowsProcessor(processor))
    return fail(
        BCR_ERROR_UNSUPPORTED_TARGET,
        compose("LLVM {0}, which generates the code here, does not know {1}", LLVM_VERSION_MAJOR,
                processor),
        compose("give the files from `bcresolve-ls {0}` to a compiler that knows it", processor));
  link->carryOut();
  saveTemporary("2-linked.ll", program.module.get());
  return program.module.verify();
}

std::string writeIr(const ParsedModule &module, Product product, std::optional<unsigned> reader) {
  undisguiseIntrinsics(module.get());
  if (reader && *reader < LLVM_VERSION_MAJOR)
    report().journal.warnings.push_back(
        warning(BCR_WARNING_OUTPUT_TOO_NEW,
                compose("the output is LLVM {0}'s IR, which LLVM {1} may not read",
                        LLVM_VERSION_MAJOR, *reader),
                compose("have LLVM {0} itself link the files that `bcresolve-ls` lists", *reader)));
  return product == Product::IrText ? module.text() : module.bitcode();
}

Error makeParts(Program &program, const Job &job, bool hasUsualLibraries, Linked &linked) {
  llvm::Module &module = program.module.get();
  const Plan &plan = linked.plan;
  warnIfRuntimeIsOlder(plan.install.get(), plan.settings, report().journal.warnings);
  linked.machine = {plan.settings.target.processor.name, chosenFeatures(plan.settings),
                    job.optimisationLevel, job.product == Product::Assembly};
  linked.origin = {program.module.name(), plan.install ? plan.install->directory + "/" : "",
                   plan.install ? plan.install->suffix : ""};
  linked.users = std::move(program.users);
  linked.objects = describeObjects(program.objects, module);
  if (Error error = expectationOf(module, plan.settings).moveInto(linked.expectation))
    return error;
  linked.expectation.hasIr = program.hasIr;
  if (!program.hasIr)
    return Error::success();

  initialiseBackEnd();
  const NoFiles noFiles;
  const BackEndScope scope(module, linked.origin, linked.machine);
  prepareForOptimiser(module);
  // Assembly could not carry other objects, and an input's kernel cannot allow for them.
  const bool isOursAlone = job.product == Product::CodeObject && program.objects.empty();
  const bool mayCallMachineCode =
      isOursAlone && hasUsualLibraries && !plan.hasVariants && !plan.settings.asan;
  const bool maySplit = isOursAlone && !hasHiddenTies(module);
  const auto addPart = [&](llvm::Module &each) {
    Part &part = linked.parts.emplace_back();
    part.isQuick = job.quick == true && isSmall(each);
    if (part.isQuick && mayCallMachineCode)
      part.callees = libraryCallees(each);
    part.mayFail = !findUndefined(each).empty();
    if (maySplit)
      part.names = makeCanonical(each);
    part.bitcode = bitcodeOf(each);
  };
  if (maySplit)
    forEachPart(module, addPart);
  else
    addPart(module);
  return Error::success();
}

Error makeProduct(const Engine &engine, const LinkRequest &request, Linked &linked) {
  Stopwatch stopwatch;
  const Job &job = request.job;
  Expected<Program> program = readProgram(engine, job, request.target, linked);
  if (!program)
    return program.takeError();
  stopwatch.lap("read");
  if (job.product == Product::FileList)
    return listFiles(engine, *program, request.target, linked);
  saveTemporary("1-read.ll", program->module.get());
  const bool hasUsualLibraries = !overridesLibraries(program->module.get());
  if (Error error = linkLibraries(engine, *program, request, linked))
    return error;
  stopwatch.lap("link");
  if (!job.generatesCode())
    linked.ir = writeIr(program->module, job.product, engine.request().llvmMajor);
  else if (Error error = makeParts(*program, job, hasUsualLibraries, linked))
    return error;
  stopwatch.lap(job.generatesCode() ? "split" : "write");
  return Error::success();
}

} // namespace

Expected<Linked> link(const Engine &engine, const LinkRequest &request) {
  const std::string searchState = engine.searchState();
  engine.makeRoomFor(request.job.targets.size());
  Linked linked;
  if (Error error = makeProduct(engine, request, linked))
    return error;
  linked.installs = linked.plan.search->installs();
  if (engine.searchState() == searchState)
    linked.searchState = searchState;
  return linked;
}

Expected<Expectation> expectationOf(const llvm::Module &linked, const Settings &settings) {
  // This also fails if a constant contradicts the module's flag or its functions' attributes.
  Expected<ModuleFacts> stated = readModuleFacts(linked);
  if (!stated)
    return stated.takeError();
  const auto valueOr = [](const Stated<unsigned> &fact, unsigned otherwise) {
    return fact ? fact->value : otherwise;
  };
  Expectation expectation{settings.target, valueOr(stated->isaNumber, settings.isaNumber),
                          valueOr(stated->codeObjectVersion, settings.codeObjectVersion)};
  WordReader words(linked);
  for (const llvm::Function &function : linked)
    if (isKernel(function) && !function.isDeclarationForLinker() && function.hasName())
      expectation
          .kernels[llvm::GlobalValue::dropLLVMManglingEscape(function.getName()).str() + ".kd"] =
          words.read(function).waveSize.value_or(valueOr(stated->waveSize, settings.waveSize));
  return expectation;
}

} // namespace bcresolve::worker
