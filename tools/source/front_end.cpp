#include "source/front_end.h"

#include "source/files.h"
#include "source/finish.h"
#include "source/messages.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>

namespace bcresolve::source {
namespace {

/// hipRTC's header has all that these declare.
constexpr const char *includedHeaders[] = {
    "device_functions", "hip_bfloat16", "hip_common",         "hip_complex",
    "hip_fp16",         "hip_runtime",  "hip_math_constants", "hip_cooperative_groups",
    "hip_vector_types", "hip_version",  "math_functions"};

/// For source that may not read the machine's. Like C's, it follows NDEBUG at each inclusion.
constexpr const char *assertHeader = R"(#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
)";

/// The functions that clang calls to multiply and divide complex numbers.
constexpr const char *complexArithmetic = "\n#include <__clang_cuda_complex_builtins.h>\n";

std::string ownFile(StringRef name) {
  return (ownFolder + "/" + name).str();
}

std::vector<std::string> argumentsFor(const Prelude &prelude, ArrayRef<std::string> earlyDefines) {
  std::vector<std::string> words = {"/usr/bin/clang", "-resource-dir", prelude.resourceFolder};
  llvm::append_range(words, prelude.arguments);
  llvm::append_range(words, std::array{"-I" + headersFolder.str(), "-I" + ownFolder.str()});
  for (const std::string &folder : prelude.includeFolders)
    words.push_back("-I" + folder);
  if (!prelude.readsAnyFile)
    words.emplace_back("-nostdlibinc");
  for (const std::string &definition : earlyDefines)
    words.push_back("-D" + definition);
  words.push_back(ownFile("main"));
  return words;
}

/// Begins each file as if with a #line that gives its name.
class FileNamer final : public clang::PPCallbacks {
public:
  FileNamer(const SourceFiles &files, clang::SourceManager &sources)
      : files_(files), sources_(sources) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        clang::SourceLocation /*place*/) override {
    const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || !entry)
      return;
    const unsigned name = sources_.getLineTableFilenameID(files_.shownName(entry->getName()));
    // The number is that of the line after the note's own.
    sources_.AddLineNote(sources_.getLocForStartOfFile(file), 2, static_cast<int>(name), false,
                         false, kind);
  }

private:
  const SourceFiles &files_;
  clang::SourceManager &sources_;
};

class Compilation final : public clang::ASTFrontendAction {
public:
  Compilation(const Prelude &prelude, StringRef hipHeader, ArrayRef<std::string> earlyDefines,
              llvm::function_ref<Input()> takeJob)
      : files_(new SourceFiles(prelude)), earlyDefines_(earlyDefines), takeJob_(takeJob) {
    files_->add(ownFile("main"), ownFile("main"), "#include \"hip_header\"\n#include \"job\"\n");
    const bool isHip = prelude.language == Language::Hip;
    files_->add(ownFile("hip_header"), "hiprtc_runtime.h",
                "#pragma clang system_header\n" + hipHeader.str() +
                    (isHip ? complexArithmetic : ""));
    if (isHip)
      for (const char *stem : includedHeaders)
        files_->add(ownFile(compose("hip/{0}.h", stem)), compose("hip/{0}.h", stem), "");
    if (isHip && !prelude.readsAnyFile)
      for (const char *name : {"assert.h", "cassert"})
        files_->add(ownFile(name), name, assertHeader);
    files_->addLater(ownFile("job"), [this] { startJob(); });
  }

  Outcome run(ArrayRef<std::string> arguments) {
    clang::DiagnosticOptions options;
    clang::CreateInvocationOptions how;
    how.VFS = files_;
    how.Diags = clang::CompilerInstance::createDiagnostics(*files_, options, &messages_, false);
    std::vector<const char *> words;
    for (const std::string &word : arguments)
      words.push_back(word.c_str());
    if (std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(words, how);
        invocation && !messages_.error()) {
      // Never freed, since the process ends.
      auto &compiler = *new clang::CompilerInstance(std::move(invocation));
      compiler.setVirtualFileSystem(files_);
      compiler.createDiagnostics(&messages_, false);
      compiler.setVerboseOutputStream(llvm::nulls());
      compiler.ExecuteAction(*this);
    }
    if (!job_) {
      outcome_.isOfPrelude = true;
      job_ = takeJob_();
    }
    outcome_.error = messages_.error();
    if (outcome_.error && outcome_.isOfPrelude && !earlyDefines_.empty())
      outcome_.error->fix =
          compose("the language's headers use {0} too: give yours another name", listOfMacros());
    outcome_.errorCount = messages_.getNumErrors();
    outcome_.compiled.warnings = messages_.warnings();
    outcome_.compiled.files = files_->asked();
    return std::move(outcome_);
  }

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef /*file*/) override {
    std::unique_ptr<clang::CodeGenerator> generator =
        clang::CreateLLVMCodeGen(compiler, "", context_);
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<FileNamer>(*files_, compiler.getSourceManager()));
    context_.setDiscardValueNames(true);
    generator_ = generator.get();
    return generator;
  }

  void EndSourceFileAction() override {
    if (job_ && outcome_.mentionedMacros.empty() && !messages_.error())
      finishModule(*generator_->GetModule(), *job_, outcome_.compiled);
  }

  std::string listOfMacros() const {
    return llvm::join(llvm::map_range(earlyDefines_, macroName), " and ");
  }

  void startJob() {
    outcome_.isOfPrelude = messages_.error().has_value();
    job_ = takeJob_();
    // Every name that the headers have used is here, also those that they pasted together.
    const clang::IdentifierTable &seen =
        getCompilerInstance().getPreprocessor().getIdentifierTable();
    std::string text = "#line 1 \"<command line>\"\n";
    for (const StringRef definition : job_->source->defines) {
      if (llvm::is_contained(earlyDefines_, definition))
        continue;
      if (seen.find(macroName(definition)) != seen.end())
        outcome_.mentionedMacros.insert(macroName(definition).str());
      const auto [name, value] = definition.split('=');
      text += compose("#define {0} {1}\n\n", name, definition.contains('=') ? value : "1");
    }
    if (!outcome_.mentionedMacros.empty() || outcome_.isOfPrelude)
      return files_->add(ownFile("job"), ownFile("job"), "");
    text += compose("#line 1 \"{0}\"\n#include \"{1}\"\n", ownFile("job"), sourcePath);
    files_->add(ownFile("job"), ownFile("job"), text + referToNames(job_->source->names));
    files_->add(sourcePath, job_->name, *job_->contents);
    for (const auto &[name, contents] : job_->source->headers)
      files_->add(headersFolder + "/" + name, name, contents);
    const StringRef shownFolder = StringRef(job_->name).take_front(job_->name.rfind('/') + 1);
    files_->setNeighbours(job_->source->folder, shownFolder.str());
  }

  const llvm::IntrusiveRefCntPtr<SourceFiles> files_;
  const ArrayRef<std::string> earlyDefines_;
  const llvm::function_ref<Input()> takeJob_;
  Messages messages_{*files_};
  llvm::LLVMContext context_;
  clang::CodeGenerator *generator_ = nullptr;
  std::optional<Input> job_;
  Outcome outcome_;
};

} // namespace

StringRef macroName(StringRef definition) {
  return definition.take_until([](char each) { return each == '=' || each == '('; }).trim();
}

Outcome compileSource(const Prelude &prelude, StringRef hipHeader,
                      ArrayRef<std::string> earlyDefines, llvm::function_ref<Input()> takeJob) {
  // Freeing it would take as long as the job, and the process ends.
  auto &compilation = *new Compilation(prelude, hipHeader, earlyDefines, takeJob);
  return compilation.run(argumentsFor(prelude, earlyDefines));
}

} // namespace bcresolve::source
