// What the tests need of a host's own LLVM, in one program, because LLVM 23 comes with no tools.
#include "llvm_versions/denormal_modes.h"
#include "llvm_versions/llvm_compat.h"
#include "translate/newer_bitcode.h"

#include <bcresolve/llvm.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

using namespace bcresolve;

namespace {

constexpr const char *usage = R"(usage: llvm-tool assemble IN OUT.bc   read by this LLVM alone
       llvm-tool print IN
       llvm-tool translate IN.bc OUT.bc   read as bcresolve reads a library
       llvm-tool compile IN OUT.o PROCESSOR FEATURES
       llvm-tool disassemble IN.o PROCESSOR FEATURES
       llvm-tool link IN OUT.bc TARGET BITCODE-FOLDER
       llvm-tool jit IN OUT.o TARGET BITCODE-FOLDER [daz|no-daz|flush-by-string]
)";

const llvm::ExitOnError orExit("error: ");

[[noreturn]] void stop(const llvm::Twine &message) {
  llvm::errs() << "error: " << message << '\n';
  std::exit(1);
}

void writeBitcode(const llvm::Module &module, StringRef path) {
  std::error_code error;
  llvm::raw_fd_ostream output(path, error);
  orExit(llvm::errorCodeToError(error));
  llvm::WriteBitcodeToFile(module, output);
}

/// Through the C interface, which is the same in every release.
void compile(llvm::Module &module, std::string path, const std::string &processor,
             const std::string &features) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  const std::string triple = tripleOf(module);
  LLVMTargetRef target = nullptr;
  char *problem = nullptr;
  if (LLVMGetTargetFromTriple(triple.c_str(), &target, &problem))
    stop(problem);
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, triple.c_str(), processor.c_str(), features.c_str(),
                              LLVMCodeGenLevelAggressive, LLVMRelocPIC, LLVMCodeModelDefault);
  orExit(llvm::unwrap(
      LLVMRunPasses(llvm::wrap(&module), "default<O3>", machine, LLVMCreatePassBuilderOptions())));
  if (LLVMTargetMachineEmitToFile(machine, llvm::wrap(&module), path.data(), LLVMObjectFile,
                                  &problem))
    stop(problem);
}

/// The module is never printed or written on the way, since reading it again would upgrade an old
/// spelling that the back end ignores.
void linkAndWrite(llvm::Module &module, bool compiles, ArrayRef<std::string> arguments) {
  const StringRef denormals = arguments.size() > 3 ? arguments[3].c_str() : "";
  LinkOptions options;
  options.deviceLibPath = arguments[2];
  if (denormals == "flush-by-string")
    module.getFunction("k")->addFnAttr(denormalF32Key, flushMode);
  else if (!denormals.empty())
    options.daz = denormals == "daz";
  const LinkResult linked = orExit(DeviceLibraryLinker(options).link(module, arguments[1]));
  if (llvm::verifyModule(module, &llvm::errs()))
    stop("the linked module is not valid");
  if (compiles)
    compile(module, arguments[0], linked.processor, linked.features);
  else
    writeBitcode(module, arguments[0]);
}

/// Prints ".long" for a word that is no instruction, as llvm-objdump does.
void disassemble(StringRef path, const std::string &processor, const std::string &features) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  LLVMDisasmContextRef disassembler = LLVMCreateDisasmCPUFeatures(
      hsaTriple.str().c_str(), processor.c_str(), features.c_str(), nullptr, 0, nullptr, nullptr);
  const auto object = orExit(llvm::object::ObjectFile::createObjectFile(path));
  for (const llvm::object::SectionRef &section : object.getBinary()->sections()) {
    const StringRef contents = section.isText() ? orExit(section.getContents()) : "";
    std::vector<uint8_t> code(contents.begin(), contents.end());
    for (size_t offset = 0; offset < code.size();) {
      char text[256];
      const size_t size = LLVMDisasmInstruction(disassembler, &code[offset], code.size() - offset,
                                                offset, text, sizeof text);
      llvm::outs() << (size == 0 ? ".long" : text) << '\n';
      offset += std::max<size_t>(size, 4);
    }
  }
}

void translate(const std::string &path, StringRef output) {
  const auto file = orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
  const auto context = makeQuietContext();
  const LazyModule loaded = orExit(loadTranslated(file->getBuffer(), path, *context));
  orExit(loaded.module->materializeAll());
  if (!loaded.untranslated.empty() || llvm::verifyModule(*loaded.module, &llvm::errs()))
    stop("the translation is not whole");
  writeBitcode(*loaded.module, output);
}

} // namespace

int main(int argc, char **argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const auto asks = [&](const char *verb, int count) {
    return argc >= 2 + count && words[1] == verb;
  };
  if (asks("translate", 2)) {
    translate(words[2], words[3]);
    return 0;
  }
  if (asks("disassemble", 3)) {
    disassemble(words[2], words[3], words[4]);
    return 0;
  }
  if (!asks("assemble", 2) && !asks("print", 1) && !asks("compile", 4) && !asks("jit", 4) &&
      !asks("link", 4)) {
    llvm::errs() << usage;
    return 2;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseIRFile(words[2], problem, context);
  if (!module)
    stop(problem.getMessage() + " in " + problem.getLineContents());
  if (words[1] == "assemble")
    writeBitcode(*module, words[3]);
  else if (words[1] == "print")
    module->print(llvm::outs(), nullptr);
  else if (words[1] == "compile")
    compile(*module, words[3], words[4], words[5]);
  else
    linkAndWrite(*module, words[1] == "jit", ArrayRef<std::string>(words).drop_front(3));
  return 0;
}
