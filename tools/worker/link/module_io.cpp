#include "worker/link/module_io.h"

#include "link/adapt.h"
#include "link/data_layout.h"
#include "link/foreign_symbols.h"
#include "llvm_versions/llvm_compat.h"
#include "search/bitcode_summary.h"
#include "support/file_being_read.h"
#include "translate/intrinsic_names.h"
#include "translate/newer_bitcode.h"
#include "translate/newer_ir.h"
#include "translate/newer_text.h"
#include "worker/llvm_option.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace bcresolve::worker {
namespace {

struct ReadModule {
  std::unique_ptr<llvm::Module> module;
  /// The file's own. The module has the target's.
  std::string dataLayout = {};
  bool lostDebugInfo = false;
};
using ModuleOrError = Expected<ReadModule>;

constexpr const char *howToMakeIr =
    "give LLVM IR (.bc or .ll), as `clang -c -emit-llvm -nogpulib` makes from a kernel;\n"
    "for source, end the file's name in .hip or .cl";

/// The verifier's first complaint; empty if it has none. Broken debug information is dropped, as
/// LLVM's readers drop it, and the complaint about it goes to `ofDebugInfo`.
std::string verifierComplaint(llvm::Module &module, std::string *ofDebugInfo = nullptr) {
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  bool brokenDebugInfo = false;
  const bool isBroken = llvm::verifyModule(module, &stream, &brokenDebugInfo);
  complaint = undisguised(StringRef(complaint).take_front(600).rtrim());
  if (isBroken)
    return complaint;
  const unsigned version = llvm::getDebugMetadataVersionFromModule(module);
  // Front ends forget the flag, and what has passed the verifier is of today's version.
  if (!brokenDebugInfo && version == 0 && !module.debug_compile_units().empty() &&
      !module.getModuleFlag("Debug Info Version"))
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  else if ((brokenDebugInfo || version != llvm::DEBUG_METADATA_VERSION) &&
           llvm::StripDebugInfo(module) && ofDebugInfo)
    *ofDebugInfo = brokenDebugInfo ? complaint : "its version is not LLVM's";
  return "";
}

/// For a module that is sound, and needs more than this LLVM has.
std::string adviceForLaterLlvm() {
  return compose(
      "it comes from an LLVM later than {0}: make it without that,\nor compile it with that "
      "LLVM and the files that `bcresolve-ls TARGET --llvm N` lists",
      LLVM_VERSION_MAJOR);
}

Error checkWellFormed(llvm::Module &module, StringRef name, std::string &ofDebugInfo) {
  const std::string complaint = verifierComplaint(module, &ofDebugInfo);
  if (complaint.empty())
    return Error::success();
  for (llvm::Function &function : module)
    if (const StringRef intrinsic = findMistypedIntrinsic(function); !intrinsic.empty())
      return fail(
          BCR_ERROR_INVALID_MODULE,
          compose("{0} is not valid for LLVM {3}: {1} calls {2}, which has another type there",
                  name, function.getName(), intrinsic, LLVM_VERSION_MAJOR),
          "correct the call. If it is right, " + adviceForLaterIntrinsic());
  return fail(BCR_ERROR_INVALID_MODULE, compose("{0} is not valid LLVM IR", name),
              "correct the program that made it; `opt -passes=verify` shows every fault",
              {{"reason", complaint, /*hasLines=*/true}});
}

/// Removes what has no translation, unless the module needs it.
Error dropUntranslated(LazyModule &loaded, StringRef name) {
  for (const auto &entry : loaded.untranslated) {
    llvm::GlobalValue *global = loaded.module->getNamedValue(entry.getKey());
    if (entry.getValue().isRoot || (global && !global->use_empty()))
      return fail(
          BCR_ERROR_INVALID_MODULE,
          compose("cannot read {0} in {1}: it {2}", entry.getKey(), name, entry.getValue().reason),
          adviceForLaterLlvm());
    if (global)
      global->eraseFromParent();
  }
  return Error::success();
}

ModuleOrError parseBitcode(StringRef contents, StringRef name, llvm::LLVMContext &context,
                           DebugInfo debugInfo) {
  const auto unreadable = [&](const std::string &reason) {
    return fail(BCR_ERROR_INVALID_MODULE, compose("cannot read the bitcode in {0}", name),
                producerOf(contents) > LLVM_VERSION_MAJOR
                    ? adviceForLaterLlvm()
                    : compose("make it again, with LLVM {0} or earlier", LLVM_VERSION_MAJOR),
                {{"reason", reason}});
  };
  // Otherwise the reader verifies a module that has debug information, and prints what it finds.
  const LlvmOption unverified("disable-auto-upgrade-debug-info", "true");
  Expected<LazyModule> loaded = loadTranslated(contents, name, context, debugInfo);
  if (!loaded)
    return unreadable(takeDiagnostic(loaded.takeError()).notes.front().text);
  if (Error error = loaded->module->materializeAll())
    return unreadable(llvm::toString(std::move(error)));
  if (Error error = dropUntranslated(*loaded, name))
    return error;
  return ReadModule{std::move(loaded->module), std::move(loaded->dataLayout),
                    debugInfo == DebugInfo::Drop};
}

/// A module, or where the parser stopped.
struct TextAttempt : ReadModule {
  llvm::SMDiagnostic problem = {};
  bool failedAtOnce = false;
};

/// `text` is a string because the lexer needs its final null byte.
TextAttempt runParser(const std::string &text, StringRef name, llvm::LLVMContext &context) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), llvm::SMLoc());
  sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  TextAttempt attempt;
  attempt.module = std::make_unique<llvm::Module>(name, context);
  llvm::Module &module = *attempt.module;
  // Upgrading debug information would abort on a broken module.
  const bool failed = llvm::LLParser(text, sources, attempt.problem, &module, nullptr, context)
                          .Run(/*UpgradeDebugInfo=*/false, [&](StringRef, StringRef layout) {
                            attempt.dataLayout = layout.str();
                            return amdgpuDataLayout();
                          });
  attempt.failedAtOnce = module.global_values().empty() && tripleOf(module).empty();
  if (failed)
    attempt.module.reset();
  return attempt;
}

/// A failed attempt leaves its types in the context, where they would take the next one's names.
using Context = std::unique_ptr<llvm::LLVMContext>;
llvm::LLVMContext &renew(Context &context) {
  context = makeQuietContext();
  return *context;
}

ModuleOrError readBitcode(StringRef contents, StringRef name, Context &context) {
  ModuleOrError module = parseBitcode(contents, name, *context, DebugInfo::Keep);
  if (module || producerOf(contents) <= LLVM_VERSION_MAJOR)
    return module;
  llvm::consumeError(module.takeError());
  return parseBitcode(contents, name, renew(context), DebugInfo::Drop);
}

std::string adviceForBadLine(const RespeltText &text) {
  if (text.isFromLaterLlvm)
    return adviceForLaterLlvm();
  const std::string advice = "correct that line of the IR";
  return text.isFromEarlierLlvm
             ? advice + ", or give it as bitcode: LLVM reads all earlier bitcode, but not all text"
             : advice;
}

ModuleOrError readText(StringRef contents, StringRef name, Context &context) {
  contents.consume_front(byteOrderMark);
  const std::string text = disguiseMistakenIntrinsics(contents);
  TextAttempt attempt = runParser(text, name, *context);
  if (attempt.module)
    return ReadModule(std::move(attempt));
  const RespeltText respelt = respellNewerText(text);
  if (respelt.text != text)
    attempt = runParser(respelt.text, name, renew(context));
  if (!attempt.module && (respelt.isFromLaterLlvm || respelt.isFromEarlierLlvm) &&
      isDebugLine(attempt.problem.getLineContents())) {
    attempt = runParser(withoutDebugInfo(respelt.text), name, renew(context));
    attempt.lostDebugInfo = true;
  }
  if (attempt.module)
    return ReadModule(std::move(attempt));

  const llvm::SMDiagnostic &problem = attempt.problem;
  StringRef line = contents;
  for (int number = 1; number < problem.getLineNo(); ++number)
    line = line.split('\n').second;
  return fail(BCR_ERROR_INVALID_MODULE,
              compose("{0}:{1}:{2}: {3}", name, problem.getLineNo(), problem.getColumnNo() + 1,
                      undisguised(problem.getMessage())),
              attempt.failedAtOnce ? howToMakeIr : adviceForBadLine(respelt),
              {{"line", quote(line.split('\n').first.trim().take_front(120))}});
}

/// What `contents` is, if it is plainly neither bitcode nor IR text.
const char *wrongKind(StringRef contents) {
  if (contents.trim().empty())
    return "empty";
  if (startsWith(contents, "\x7F"
                           "ELF"))
    return "an object file or code object, not LLVM IR";
  if (contents.take_front(256).contains("__CLANG_OFFLOAD_BUNDLE__"))
    return "an offload bundle (clang's --no-gpu-bundle-output gives plain IR)";
  if (startsWith(contents, "\xFF\xFE") || startsWith(contents, "\xFE\xFF"))
    return "text in UTF-16, where LLVM needs UTF-8";
  return contents.contains('\0') ? "neither LLVM bitcode nor text" : nullptr;
}

} // namespace

ParsedModule::ParsedModule() : context_(makeQuietContext()) {}
ParsedModule::ParsedModule(ParsedModule &&) noexcept = default;

ParsedModule::~ParsedModule() = default;

Expected<ParsedModule> ParsedModule::parse(StringRef contents, StringRef name,
                                           IntrinsicsFor intrinsics) {
  const bool isBitcode =
      contents.size() >= 4 && llvm::isBitcode(contents.bytes_begin(), contents.bytes_end());
  if (const char *kind = isBitcode ? nullptr : wrongKind(contents))
    return fail(BCR_ERROR_INVALID_MODULE, compose("{0} is {1}", name, kind), howToMakeIr);
  const FileBeingRead note(name.str(), contents.size(), BCR_ERROR_INVALID_MODULE);
  ParsedModule parsed;
  ModuleOrError module = (isBitcode ? readBitcode : readText)(contents, name, parsed.context_);
  if (!module)
    return module.takeError();
  parsed.module_ = std::move(module->module);
  llvm::Module &read = *parsed.module_;
  respellNewerIr(read);
  // Some of the verifier's rules depend on the triple, which the link would only fill in later.
  if (tripleOf(read).empty())
    setTriple(read, hsaTriple);
  // Another triple is refused later, which is the better explanation.
  const bool isForAmdGpu = isRocmTriple(tripleOf(read));
  if (isForAmdGpu)
    adaptToBackEnd(read);
  if (intrinsics == IntrinsicsFor::LaterLlvm)
    disguiseMistypedIntrinsics(read);
  else
    replaceAsyncLoads(read);
  std::string ofDebugInfo = module->lostDebugInfo ? "it is in another LLVM's form" : "";
  if (Error error = checkWellFormed(read, name, ofDebugInfo))
    return error;
  if (Error error = checkDataLayout(read, isForAmdGpu ? module->dataLayout : ""))
    return error;
  if (!ofDebugInfo.empty())
    parsed.warnings.push_back(
        warning(BCR_WARNING_DEBUG_INFO_DROPPED,
                compose("the debug information of {0} is left out: LLVM {1} cannot use it", name,
                        LLVM_VERSION_MAJOR),
                "the code is the same without it; to be rid of this, make the module without any",
                {{"reason", ofDebugInfo, /*hasLines=*/true}}));
  return parsed;
}

std::string ParsedModule::name() const {
  return module_->getModuleIdentifier();
}

Error ParsedModule::verify() const {
  const std::string complaint = verifierComplaint(*module_);
  if (complaint.empty())
    return Error::success();
  return fail(
      BCR_ERROR_UNSUPPORTED_FUNCTION,
      compose("{0} is not valid for LLVM {1} once it is linked", name(), LLVM_VERSION_MAJOR),
      "use newer device libraries, or reinstall these if they may be damaged",
      {{"reason", complaint, /*hasLines=*/true}});
}

std::string bitcodeOf(const llvm::Module &module, bool hasSymbolTable) {
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module);
  if (hasSymbolTable)
    writer.writeSymtab();
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

std::string ParsedModule::bitcode() const {
  // The table is optional, and making it runs the assembler, which can read any file.
  return bitcodeOf(*module_, module_->getModuleInlineAsm().empty());
}

std::string ParsedModule::text() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module_->print(stream, nullptr);
  return text;
}

} // namespace bcresolve::worker
