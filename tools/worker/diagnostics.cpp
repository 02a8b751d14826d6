#include "diagnostics.h"

#include "codegen/causes.h"
#include "no_files.h"
#include "reply.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Signals.h>

namespace bcresolve::worker {
namespace {

constexpr llvm::StringLiteral droppingPass = "amdgpu-remove-incompatible-functions";

bool functionDropped = false;
bool wantsRemarks = false;
const llvm::Module *moduleInHand = nullptr;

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

[[noreturn]] void failInCurrentFunction(llvm::StringRef message,
                                        std::optional<Cause> cause = std::nullopt) {
  // A dropped function leaves calls through null behind. Errors after it would hide the cause.
  if (functionDropped)
    finish();
  const std::string function = functionBeingCompiled();
  reply("error", function.empty() || message.contains("in function ")
                     ? message.str()
                     : ("in function " + function + ": " + message).str());
  const llvm::Module *module = std::exchange(moduleInHand, nullptr);
  if (!cause && module)
    cause = findCause(*module, module->getFunction(function));
  if (cause) {
    reply("cause", cause->code);
    reply("subject", cause->subject);
    reply("in-function", cause->function.empty() ? function : cause->function);
  }
  finish();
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
  const std::string intrinsic = unselectedIntrinsic(reason);
  if (!intrinsic.empty())
    reply("unselected", intrinsic);
  failInCurrentFunction(describeFatalError(reason));
}

/// Not safe in a signal handler, but a second crash only ends the process, as the first would have.
void onCrash(void * /*userData*/) {
  reply("crashed", "");
  failInCurrentFunction("LLVM " LLVM_VERSION_STRING " crashed");
}

void onOutOfMemory(void * /*userData*/, const char * /*reason*/, bool /*wantsCrashReport*/) {
  sendHeldRecords();
  child_reply_text("crashed", "");
  child_fail("LLVM ran out of memory");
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

void replyDropped(const llvm::OptimizationRemark &remark) {
  const llvm::Function &function = remark.getFunction();
  if (function.isDefTriviallyDead())
    return;
  functionDropped = true;
  const std::string feature = capture("': \\+([^ ]+) is not supported", remark.getMsg());
  reply("dropped", (function.getName() + " " + feature).str());
}

class ReplyingHandler final : public llvm::DiagnosticHandler {
public:
  /// Remarks cost time in every pass, and only the back end has the one that matters.
  bool isAnyRemarkEnabled() const override { return wantsRemarks; }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return pass == droppingPass;
  }

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() == llvm::DS_Error && NoFiles::hasJustRefused())
      reply("reads-file", "");
    if (diagnostic.getSeverity() == llvm::DS_Error)
      failInCurrentFunction(describe(diagnostic), causeOf(diagnostic));
    // The back end has put a trap, or nothing, in the place of what it warns that it cannot do.
    if (diagnostic.getSeverity() == llvm::DS_Warning &&
        llvm::isa<llvm::DiagnosticInfoUnsupported>(diagnostic))
      failInCurrentFunction(describe(diagnostic));
    if (diagnostic.getSeverity() == llvm::DS_Warning)
      reply("warning", describe(diagnostic));
    const auto *remark = llvm::dyn_cast<llvm::OptimizationRemark>(&diagnostic);
    if (remark && remark->getPassName() == droppingPass)
      replyDropped(*remark);
    return true;
  }
};

} // namespace

void replyOnFatalErrors() {
  llvm::install_fatal_error_handler(onFatalError);
  llvm::install_bad_alloc_error_handler(onOutOfMemory);
  llvm::install_out_of_memory_new_handler();
  llvm::sys::AddSignalHandler(onCrash, nullptr);
}

void replyWithDiagnostics(llvm::LLVMContext &context) {
  context.setDiagnosticHandler(std::make_unique<ReplyingHandler>());
}

CauseScope::CauseScope(const llvm::Module &module) {
  moduleInHand = &module;
}

CauseScope::~CauseScope() {
  moduleInHand = nullptr;
}

void watchForDroppedFunctions(bool on) {
  wantsRemarks = on;
}

bool anyFunctionDropped() {
  return functionDropped;
}

} // namespace bcresolve::worker
