#include "driver/worker_findings.h"

#include "compat/llvm_compat.h"
#include "driver/back_end_errors.h"
#include "link/closure.h"
#include "plan/releases.h"

namespace bcresolve {
namespace {

Error droppedFunctions(ArrayRef<std::string> records, const Plan &plan) {
  const auto [partName, feature] = StringRef(records.front()).rsplit(' ');
  const StringRef function = partName.split(".part").first;
  const std::string &processor = plan.settings.target.processor.name;
  Diagnostic error{
      BCR_ERROR_UNSUPPORTED_FUNCTION,
      compose("{0} cannot run on {1}: it needs the feature {2}", function, processor, feature),
      compose("do not call it on {0}", processor)};
  if (const auto home = homeLibrary(function); home && plan.install)
    error.notes.push_back({"file", plan.install->pathOf(libraryStem(*home))});
  return fail(error.mentionOthers(records));
}

Error undefinedSymbols(ArrayRef<std::string> names, const Program &program) {
  const std::string &name = names.front();
  Diagnostic error{BCR_ERROR_UNDEFINED_SYMBOL,
                   "undefined symbol " + readableName(name),
                   adviceForForeignSymbol(name),
                   {{"used by", program.userOf(name)}}};
  if (program.isUsedByObject(name) && isDeviceLibraryName(name))
    error.fix =
        "give its LLVM IR in place of the object: a kernel's registers are counted when its "
        "code is generated, so the libraries must be linked before that";
  return fail(error.mentionOthers(names));
}

} // namespace

Error checkBackEndKnows(const Settings &settings) {
  const std::string &processor = settings.target.processor.name;
  if (llvmKnowsProcessor(processor))
    return Error::success();
  return fail(
      BCR_ERROR_UNSUPPORTED_TARGET,
      compose("LLVM {0}, which generates the code here, does not know {1}", LLVM_VERSION_MAJOR,
              processor),
      compose("give the files from `bcresolve-ls {0}` to a compiler that knows it", processor));
}

Error checkWorkersReply(const Records &reply, StringRef product, const Program &program,
                        const Plan &plan, Warnings &warnings) {
  warnIfRuntimeIsOlder(plan.install.get(), plan.settings, warnings);
  for (const std::string &message : reply.all("warning")) {
    const auto [headline, more] = StringRef(message).split('\n');
    warnings.push_back(warning(BCR_WARNING_CODE_GENERATION, "code generation: " + headline.str(),
                               howToReproduce()));
    if (!more.empty())
      warnings.back().notes.push_back({"detail", more.str(), /*hasLines=*/true});
  }
  if (const auto dropped = reply.all("dropped"); !dropped.empty())
    return droppedFunctions(dropped, plan);
  if (const auto undefined = reply.all("undefined"); !undefined.empty())
    return undefinedSymbols(undefined, program);
  const std::string *problem = reply.first("error");
  if (reply.first(product) && !problem)
    return Error::success();
  if (problem && reply.first("shortage"))
    return fail(BCR_ERROR_CHILD_PROCESS, *problem, shortageAdvice);
  if (problem && reply.first("reads-file"))
    return fail(
        BCR_ERROR_INVALID_MODULE,
        compose("the assembly in {0} reads a file, which a module may not", program.module.name()),
        "put the file's text in the assembly, or its bytes in a constant",
        {{"reason", *problem, /*hasLines=*/true}});
  if (problem && reply.first("no-proc"))
    return fail(BCR_ERROR_CHILD_PROCESS, *problem, "mount it: mount -t proc proc /proc");
  return backEndError(reply, program.module.name(), plan.settings);
}

} // namespace bcresolve
