#include "worker/diagnostics.h"

#include "support/file_being_read.h"
#include "worker/codegen/lds_variables.h"
#include "worker/no_files.h"
#include "worker/reply.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Signals.h>

#include <ctime>

namespace bcresolve::worker {
namespace {

constexpr llvm::StringLiteral droppingPass = "amdgpu-remove-incompatible-functions";

/// What is being compiled, if anything is.
struct {
  const llvm::Module *module = nullptr;
  const Origin *origin = nullptr;
  const MachineChoice *machine = nullptr;
  bool wantsRemarks = false;
  std::vector<DroppedFunction> dropped;
  std::map<std::string, std::vector<Note>> ldsVariables;
} inHand;

/// Freed when memory runs out, so that there is some for the reply.
void *reserve = nullptr;

/// The text of the pattern's one group, or nothing.
std::string capture(llvm::StringRef pattern, llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef, 2> groups;
  return llvm::Regex(pattern).match(text, &groups) ? groups[1].str() : std::string();
}

/// Errors seldom name the function, but the pass manager notes it for crash reports.
std::string functionBeingCompiled() {
  const auto *entry =
      static_cast<const llvm::PrettyStackTraceEntry *>(llvm::SavePrettyStackState());
  std::string stack;
  llvm::raw_string_ostream stream(stack);
  for (; entry; entry = entry->getNextEntry())
    entry->print(stream);
  return capture("on function '@([^']+)'", stack);
}

/// Not safe in a signal handler, but a second crash only ends the process, as the first would have.
[[noreturn]] void endForLlvm(BackEndFailure failure, StringRef verb) {
  // The heap's lock may be held. The host has left the alarm's signal blocked.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  alarm(10);
  const child_fate fate = failure.isCrash ? CHILD_CRASHED : CHILD_ENDS;
  if (const FileBeingRead *file = FileBeingRead::current()) {
    Diagnostic error{file->code(), compose("cannot use {0}: LLVM {1} on it", file->file(), verb),
                     file->code() == BCR_ERROR_INVALID_MODULE
                         ? "it is probably damaged: make it again"
                         : "it is probably damaged: reinstall the package that holds it"};
    if (!failure.isCrash && !failure.message.empty())
      error.notes.push_back({"reason", failure.message});
    endWith(std::move(error), fate);
  }
  if (inHand.origin)
    endInBackEnd(std::move(failure));
  endWith({BCR_ERROR_INTERNAL, failure.message,
           "make the module again, and reinstall the device libraries; if both are sound,\nreport "
           "this to the libbcresolve project"},
          fate);
}

/// LLVM gives such a failure as text alone.
std::string unselectedIntrinsic(llvm::StringRef reason) {
  return capture("^Cannot select: intrinsic %([^[:space:]]+)", reason);
}

std::string describeFatalError(llvm::StringRef reason) {
  if (const std::string intrinsic = unselectedIntrinsic(reason); !intrinsic.empty())
    return "the processor has no instruction for " + intrinsic;
  if (!reason.consume_front("Cannot select: "))
    return reason.trim().str();
  // The first line is the operation, and the rest its operands. Node addresses mean nothing here.
  const llvm::StringRef node = reason.split('\n').first;
  const std::string operation = capture(" = ([^ <]+)", node);
  const std::string type = capture(": ([^ ,]+)[^ ]* = ", node);
  if (operation.empty())
    return "the processor has no instruction for " + node.str();
  return "the processor has no instruction for " + operation + " (" + type + ")";
}

void onFatalError(void * /*userData*/, const char *reason, bool /*wantsCrashReport*/) {
  BackEndFailure failure{describeFatalError(reason)};
  failure.unselected = unselectedIntrinsic(reason);
  endForLlvm(std::move(failure), "gave up");
}

void onCrash(void * /*userData*/) {
  endForLlvm({"LLVM " LLVM_VERSION_STRING " crashed", /*isCrash=*/true}, "crashed");
}

void onOutOfMemory(void * /*userData*/, const char * /*reason*/, bool /*wantsCrashReport*/) {
  if (!reserve)
    _exit(1);
  std::free(std::exchange(reserve, nullptr));
  if (FileBeingRead::current())
    endForLlvm({"", /*isCrash=*/true}, "ran out of memory");
  endWith({BCR_ERROR_OUT_OF_MEMORY, "LLVM ran out of memory", shortageAdvice}, CHILD_CRASHED);
}

constexpr long ticksPerSecond = 4;

void onTick(int /*signal*/, siginfo_t *origin, void * /*context*/) {
  // LLVM reads several MiB a second, so this is far beyond any sound file.
  constexpr size_t secondsForAnyFile = 2, secondsPerMiB = 2;
  static unsigned lastFile;
  static size_t ticks;
  const FileBeingRead *file = FileBeingRead::current();
  if (origin->si_code != SI_TIMER || !file)
    return;
  ticks = std::exchange(lastFile, file->serialNumber()) == file->serialNumber() ? ticks + 1 : 0;
  if (ticks > ticksPerSecond * (secondsForAnyFile + secondsPerMiB * (file->size() >> 20)))
    endForLlvm({}, "hung");
}

/// By CPU time, so that a busy machine or a slow disk is never taken for a hang.
void watchForHangs() {
  struct sigaction action = {};
  action.sa_sigaction = onTick;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGRTMIN, &action, nullptr);
  sigaddset(&action.sa_mask, SIGRTMIN);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGRTMIN;
  const timespec tick = {0, 1'000'000'000 / ticksPerSecond};
  const itimerspec schedule = {tick, tick};
  if (timer_t timer = nullptr; timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
    timer_settime(timer, 0, &schedule, nullptr);
}

std::string describe(const llvm::DiagnosticInfo &diagnostic) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic.print(printer);
  llvm::StringRef essential = llvm::StringRef(text).trim();
  essential.consume_front("<unknown>:0:0: ");
  essential.consume_front("<unknown>:0: ");
  return essential.str();
}

std::optional<Cause> causeOf(const llvm::DiagnosticInfo &diagnostic) {
  if (const auto *limit = llvm::dyn_cast<llvm::DiagnosticInfoResourceLimit>(&diagnostic))
    return Cause{"limit", limit->getResourceName(), limit->getFunction().getName().str()};
  const auto *ofSource = llvm::dyn_cast<llvm::DiagnosticInfoSrcMgr>(&diagnostic);
  if (llvm::isa<llvm::DiagnosticInfoInlineAsm>(diagnostic) ||
      (ofSource && ofSource->isInlineAsmDiag()))
    return Cause{"assembly", ""};
  return std::nullopt;
}

void noteDropped(const llvm::OptimizationRemark &remark) {
  if (const llvm::Function &function = remark.getFunction(); !function.isDefTriviallyDead())
    inHand.dropped.push_back(
        {function.getName().str(), capture("': \\+([^ ]+) is not supported", remark.getMsg())});
}

class ReplyingHandler final : public llvm::DiagnosticHandler {
public:
  /// Remarks cost time in every pass, and only the back end has the one that matters.
  bool isAnyRemarkEnabled() const override { return inHand.wantsRemarks; }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return pass == droppingPass;
  }

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    const llvm::DiagnosticSeverity severity = diagnostic.getSeverity();
    const bool readsFile = severity == llvm::DS_Error && NoFiles::hasJustRefused();
    // The back end has put a trap, or nothing, in the place of what it warns that it cannot do.
    if (severity == llvm::DS_Error ||
        (severity == llvm::DS_Warning && llvm::isa<llvm::DiagnosticInfoUnsupported>(diagnostic)))
      endInBackEnd({describe(diagnostic), /*isCrash=*/false, causeOf(diagnostic), readsFile});
    if (severity == llvm::DS_Warning)
      report().journal.warnings.push_back(backEndWarning(describe(diagnostic)));
    const auto *remark = llvm::dyn_cast<llvm::OptimizationRemark>(&diagnostic);
    if (remark && remark->getPassName() == droppingPass)
      noteDropped(*remark);
    return true;
  }
};

} // namespace

void replyOnFatalErrors() {
  llvm::install_fatal_error_handler(onFatalError);
  llvm::install_bad_alloc_error_handler(onOutOfMemory);
  llvm::install_out_of_memory_new_handler();
  llvm::sys::AddSignalHandler(onCrash, nullptr);
  reserve = std::malloc(size_t{1} << 20);
  watchForHangs();
}

BackEndScope::BackEndScope(const llvm::Module &module, const Origin &origin,
                           const MachineChoice &machine) {
  inHand = {&module, &origin, &machine, false, {}, {}};
  module.getContext().setDiagnosticHandler(std::make_unique<ReplyingHandler>());
}

BackEndScope::~BackEndScope() {
  inHand = {};
}

void endInBackEnd(BackEndFailure failure) {
  // A dropped function leaves calls through null behind. Errors after it would hide the cause.
  if (!inHand.dropped.empty())
    endWith(droppedFunctionError(inHand.dropped, *inHand.origin, *inHand.machine));
  const std::string function = functionBeingCompiled();
  if (!function.empty() && !StringRef(failure.message).contains("in function "))
    failure.message = "in function " + function + ": " + failure.message;
  // Not again, if it is this that crashes.
  if (const llvm::Module *module = std::exchange(inHand.module, nullptr); module && !failure.cause)
    failure.cause = findCause(*module, module->getFunction(function));
  if (failure.cause && failure.cause->function.empty())
    failure.cause->function = function;
  Diagnostic error = backEndError(failure, *inHand.origin, *inHand.machine);
  if (failure.cause && StringRef(failure.cause->code) == "limit" &&
      failure.cause->subject == "local memory")
    llvm::append_range(error.notes, inHand.ldsVariables[failure.cause->function]);
  endWith(std::move(error), failure.isCrash ? CHILD_CRASHED : CHILD_ENDS);
}

void watchBackEnd(bool on) {
  inHand.wantsRemarks = on;
  if (on && inHand.module)
    inHand.ldsVariables = listLdsVariables(*inHand.module);
  if (!inHand.dropped.empty())
    endInBackEnd({});
}

} // namespace bcresolve::worker
