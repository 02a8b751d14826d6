#include "libraries/target_attributes.h"
#include "plan/features.h"
#include "resolver/engine.h"
#include "resolver/fingerprint.h"
#include "resolver/host_module.h"
#include "resolver/memory_libraries.h"
#include "support/fork_lock.h"
#include "support/options.h"

#include <bcresolve/llvm.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>

#include <unistd.h>

// The host's build says where the built-in libraries are, if it has them.
#ifndef BCRESOLVE_BUILT_IN_PATH
#define BCRESOLVE_BUILT_IN_PATH ""
#endif

namespace bcresolve {
namespace {

Environment environmentOf(const LinkOptions &options) {
  if (!options.environment)
    return processEnvironment();
  std::vector<const char *> entries;
  for (const std::string &entry : *options.environment)
    entries.push_back(entry.c_str());
  entries.push_back(nullptr);
  return parseEnvironment(entries.data());
}

/// With no files at all if the libraries are invalid; `fault` then says why, unless it is set.
System systemOf(const LinkOptions &options, std::optional<Diagnostic> &fault) {
  if (options.libraries.empty())
    return System(environmentOf(options), options.sysroot);
  MemoryFiles files;
  if (Error error = nameLibraries(options.libraries).moveInto(files))
    fault = fault.value_or(takeDiagnostic(std::move(error)));
  return System::inMemory(environmentOf(options), files);
}

SearchOptions searchOptionsOf(const LinkOptions &options, std::optional<Diagnostic> &fault) {
  if (!options.libraries.empty())
    return {memoryFolder, ""};
  SearchOptions search{options.deviceLibPath, options.rocmPath, BCRESOLVE_BUILT_IN_PATH,
                       options.builtIn};
  if (Error error = readBuiltInVariable(System(environmentOf(options)), search))
    fault = fault.value_or(takeDiagnostic(std::move(error)));
  return search;
}

Options requestOf(const LinkOptions &options) {
  Options request{};
  request.language = options.language == LinkOptions::Language::OpenCl   ? Language::OpenCl
                     : options.language == LinkOptions::Language::OpenMp ? Language::OpenMp
                                                                         : Language::Hip;
  request.waveSize = options.waveSize;
  request.codeObjectVersion = options.codeObjectVersion;
  request.daz = options.daz;
  request.finiteOnly = options.finiteOnly;
  request.unsafeMath = options.unsafeMath;
  request.correctlyRoundedSqrt = options.correctlyRoundedSqrt;
  request.asan = options.asan;
  request.lowerMath = options.lowerMath;
  request.fpContract = options.fpContract;
  request.features = llvm::expectedToOptional(parseFeatures(options.features)).value_or("");
  request.strict = options.strict;
  return request;
}

std::optional<Diagnostic> findInvalidOption(const LinkOptions &options) {
  const auto invalid = [](std::string message, const char *fix) {
    return Diagnostic{BCR_ERROR_INVALID_ARGUMENT, std::move(message), fix};
  };
  if (const unsigned size = options.waveSize.value_or(64); size != 32 && size != 64)
    return invalid(compose("LinkOptions::waveSize is {0}", size),
                   "use 32 or 64, or leave it unset");
  if (const unsigned version = options.codeObjectVersion.value_or(oldestCodeObjectVersion);
      version < oldestCodeObjectVersion || version > newestCodeObjectVersion)
    return invalid(compose("LinkOptions::codeObjectVersion is {0}", version),
                   "use 4, 5 or 6, or leave it unset");
  if (Error error = parseFeatures(options.features).takeError())
    return takeDiagnostic(std::move(error));
  return std::nullopt;
}

/// What every way in needs.
struct ApiCall {
  ForkLock forkLock;
  FrontEndScope frontEnd{FrontEnd::Cpp};
};

class LinkWarning final : public llvm::DiagnosticInfo {
public:
  explicit LinkWarning(StringRef text)
      : DiagnosticInfo(llvm::DK_Linker, llvm::DS_Warning), text_(text) {}
  void print(llvm::DiagnosticPrinter &printer) const override { printer << text_; }

private:
  StringRef text_;
};

/// The linker behind the one-liner. It is replaced when the environment changes, so that a
/// ROCM_PATH set after the first link is not ignored.
class ProcessLinker {
public:
  DeviceLibraryLinker get() {
    const std::lock_guard lock(mutex_);
    if (!linker_ || !hasSameEnvironment()) {
      entries_.clear();
      for (char **entry = environ; entry && *entry; ++entry)
        entries_.emplace_back(*entry);
      linker_.emplace();
    }
    return *linker_;
  }

private:
  bool hasSameEnvironment() const {
    size_t count = 0;
    for (; environ && environ[count]; ++count)
      if (count == entries_.size() || entries_[count] != environ[count])
        return false;
    return count == entries_.size();
  }

  std::mutex mutex_;
  std::vector<std::string> entries_;
  std::optional<DeviceLibraryLinker> linker_;
};

} // namespace

struct DeviceLibraryLinker::State {
  explicit State(const LinkOptions &options)
      : invalidOption(findInvalidOption(options)), isInMemory(!options.libraries.empty()),
        request(requestOf(options)),
        engine(systemOf(options, invalidOption), searchOptionsOf(options, invalidOption), request,
               CodeGenerator::ThisLlvm),
        fingerprinter(engine.system(), request) {}

  std::optional<Diagnostic> invalidOption;
  const bool isInMemory;
  const Options request;
  const Engine engine;
  const Fingerprinter fingerprinter;
};

DeviceLibraryLinker::DeviceLibraryLinker(const LinkOptions &options) {
  const ApiCall call;
  state_ = std::make_shared<State>(options);
}

Expected<LinkResult> DeviceLibraryLinker::link(llvm::Module &module, StringRef target) const {
  const ApiCall call;
  if (state_->invalidOption)
    return fail(*state_->invalidOption);
  if (Error error = makeReady(module))
    return error;
  Journal journal;
  Expected<PendingLink> link =
      state_->engine.prepareLink(module, target, LinkPurpose::Link, journal);
  if (!link)
    return link.takeError();
  if (Error error = checkStrict(state_->request, journal.warnings))
    return error;
  link->carryOut();
  Plan *const plan = &link->plan;

  LinkResult result;
  result.target = plan->settings.target.str();
  result.processor = plan->settings.target.processor.name;
  result.features = chosenFeatures(plan->settings);
  result.waveSize = plan->settings.waveSize;
  result.codeObjectVersion = plan->settings.codeObjectVersion;
  if (plan->install && !state_->isInMemory)
    result.directory = plan->install->directory;
  for (PlannedFile &file : plan->files)
    result.files.push_back(std::move(file.name));
  for (const Diagnostic &warning : journal.warnings) {
    result.warnings.push_back(warning.render());
    result.warningCodes.push_back(warning.warningCode);
  }
  return result;
}

Expected<std::string> DeviceLibraryLinker::fingerprint(StringRef target) const {
  const ApiCall call;
  if (state_->invalidOption)
    return fail(*state_->invalidOption);
  Journal journal;
  Expected<Plan> plan = state_->engine.resolve(target, nullptr, journal);
  if (!plan)
    return plan.takeError();
  if (Error error = checkStrict(state_->request, journal.warnings))
    return error;
  return state_->fingerprinter.ofSearch(plan->settings.target.str(), plan->search->installs(),
                                        plan->brokenInstalls);
}

Error linkDeviceLibraries(llvm::Module &module, StringRef target) {
  const ApiCall call;
  // Never destroyed: at exit another thread may still be linking, or LLVM may be shut down.
  static auto *const linker = new ProcessLinker;
  Expected<LinkResult> linked = linker->get().link(module, target);
  if (!linked)
    return linked.takeError();
  // Straight to the handler: the context itself would print what that does not take.
  auto *handler = const_cast<llvm::DiagnosticHandler *>(module.getContext().getDiagHandlerPtr());
  for (const std::string &text : linked->warnings)
    handler->handleDiagnostics(LinkWarning(text));
  return Error::success();
}

bcr_error_code errorCode(Error &error) {
  return peekErrorCode(error);
}

} // namespace bcresolve
