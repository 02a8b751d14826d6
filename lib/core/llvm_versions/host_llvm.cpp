#include "llvm_versions/host_llvm.h"

#include "llvm_versions/llvm_compat.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>

#include <atomic>

namespace bcresolve {
namespace {

/// Before LLVM 17 the back end ignores the module's flag, and follows a global option.
Error followVersionOption(Settings &settings) {
  constexpr const char *name = "amdhsa-code-object-version";
  const auto *option =
      static_cast<const llvm::cl::opt<unsigned> *>(llvm::cl::getRegisteredOptions().lookup(name));
  const unsigned written = option ? option->getValue() : oldestCodeObjectVersion;
  if (settings.codeObjectVersion == 0)
    settings.codeObjectVersion = std::max(written, oldestCodeObjectVersion);
  // Without the option there is no back end in this process, and so nothing to disagree with.
  if (!option || settings.codeObjectVersion == written)
    return Error::success();
  return fail(
      BCR_ERROR_CONFLICT,
      compose("LLVM {0} is set to write code object version {1}, not {2}, whatever the module says",
              LLVM_VERSION_MAJOR, written, settings.codeObjectVersion),
      compose("give llvm::cl::ParseCommandLineOptions the option --{0}={1}", name,
              settings.codeObjectVersion));
}

} // namespace

Error checkHostReadsBack(llvm::function_ref<void(llvm::Function &, DenormalModes)> setModes) {
  const auto context = makeQuietContext();
  llvm::Module module("", *context);
  llvm::Function *function = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(*context), /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, "", module);
  setModes(*function, {"", flushMode});
  const char *misread = nullptr;
  if (function->getDenormalMode(llvm::APFloat::IEEEsingle()) !=
          llvm::DenormalMode::getPreserveSign() ||
      function->getDenormalMode(llvm::APFloat::IEEEdouble()) != llvm::DenormalMode::getIEEE())
    misread = "the denormal mode";
  else if (!knowsHsaTriple())
    misread = "the triple";
  if (!misread)
    return Error::success();
  return fail(
      BCR_ERROR_INCOMPATIBLE_LLVM,
      compose("LLVM {0} does not read {1} as bcresolve writes it, and would make wrong code",
              LLVM_VERSION_MAJOR, misread),
      compose("use a newer bcresolve, or build with LLVM {0} or earlier", newestTestedLlvm));
}

Error fitToHostLlvm(Settings &settings) {
  // Two threads may both check, which is cheaper than a lock that a fork could leave held.
  static std::atomic<bool> readsBack = LLVM_VERSION_MAJOR < newestTestedLlvm;
  if (!readsBack) {
    if (Error error = checkHostReadsBack(setDenormalModes))
      return error;
    readsBack = true;
  }
  settings.targetIdInFlags = LLVM_VERSION_MAJOR >= firstLlvmWithTargetIdFlags;
  // Its own table counts, not its number: AMD's builds know processors before upstream's do.
  Settings asked = settings;
  Processor &processor = asked.target.processor;
  if (llvmKnowsProcessor(processor.name))
    processor.firstLlvm = processor.lastLlvm = 0;
  else if (processor.lastLlvm == 0 || processor.firstLlvm > LLVM_VERSION_MAJOR)
    processor.firstLlvm = std::max<unsigned>(processor.firstLlvm, LLVM_VERSION_MAJOR + 1);
  if (Error error = checkLlvmKnows(LLVM_VERSION_MAJOR, asked))
    return error;
  return LLVM_VERSION_MAJOR < 17 ? followVersionOption(settings) : Error::success();
}

} // namespace bcresolve
