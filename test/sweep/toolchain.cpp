#include "toolchain.h"

#include "object/inspect.h"
#include "os/output_file.h"
#include "support/system.h"
#include "sweep.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace bcresolve::sweep {
namespace {

/// A temporary folder that holds the kernels' IR.
class Workspace {
public:
  explicit Workspace(ArrayRef<Function> functions)
      : Workspace(kernelsCalling(functions), functions.size()) {}
  Workspace(StringRef kernels, size_t count) : timeLimit_(60 + count) {
    orExit(llvm::errorCodeToError(llvm::sys::fs::createUniqueDirectory("bcresolve-sweep", root_)));
    orExit(writeFileAtomically(path("kernels.ll"), kernels));
  }
  ~Workspace() { [[maybe_unused]] const auto ignored = llvm::sys::fs::remove_directories(root_); }

  std::string path(StringRef name) const { return joinPath(root_, name); }

  std::string read(StringRef name) const {
    const auto contents = llvm::MemoryBuffer::getFile(path(name));
    return contents ? (*contents)->getBuffer().str() : "";
  }

  /// Anything on stderr is a failure too, unless warnings are expected: llc only remarks on a
  /// function that it drops.
  Error run(const std::vector<std::string> &command, bool mayWarn = false) const {
    const std::string program =
        orExit(llvm::errorOrToExpected(llvm::sys::findProgramByName(command.front())));
    const std::string out = path("out");
    const std::string err = path("err");
    // Redirection does not empty a file.
    for (const std::string &stream : {out, err})
      orExit(writeFileAtomically(stream, ""));
    // LLVM's own time limit is an alarm, of which the threads would share one.
    const std::string seconds = std::to_string(timeLimit_);
    std::vector<StringRef> words = {"timeout", "--signal=KILL", seconds, program};
    words.insert(words.end(), command.begin() + 1, command.end());
    // The machine's own HIP would decide whether a release's heap is linked.
    const std::string sysroot = "BCRESOLVE_SYSROOT=" + path("");
    const StringRef variables[] = {"LLVM_DISABLE_SYMBOLIZATION=1", sysroot};
    const int status =
        llvm::sys::ExecuteAndWait("/usr/bin/timeout", words, variables, {StringRef(), out, err});
    const std::string messages = read("err");
    if (status == 0 && (mayWarn || messages.empty()))
      return Error::success();
    StringRef cause = messages.empty() ? "it hung or was killed" : StringRef(messages);
    if (cause.contains("bcresolve: error"))
      cause = cause.split("bcresolve: error: ").second;
    return llvm::createStringError(
        compose("{0}: {1}", fileName(program), cause.split('\n').first.take_front(200)));
  }

private:
  llvm::SmallString<128> root_;
  /// In seconds; enough for an unoptimised host on a busy machine.
  const unsigned timeLimit_;
};

Error link(const Toolchain &toolchain, const Workspace &workspace) {
  return workspace.run({toolchain.host, toolchain.folder, toolchain.processor,
                        std::to_string(toolchain.waveSize), workspace.path("kernels.ll"),
                        workspace.path("linked.bc")});
}

/// A later LLVM than this build's comes with no programs: llvm-tool and this build's stand in.
std::string toolOf(const Toolchain &toolchain, const char *name) {
  return compose("{0}-{1}", name, std::min<unsigned>(toolchain.llvmMajor, LLVM_VERSION_MAJOR));
}

std::string ownToolOf(const Toolchain &toolchain) {
  return joinPath(llvm::sys::path::parent_path(toolchain.host), "llvm-tool");
}

Error disassemble(const Toolchain &toolchain, const Workspace &workspace) {
  const std::string wave = compose("+wavefrontsize{0}", toolchain.waveSize);
  const std::string object = workspace.path("kernels.hsaco");
  if (toolchain.llvmMajor > LLVM_VERSION_MAJOR)
    return workspace.run({ownToolOf(toolchain), "disassemble", object, toolchain.processor, wave});
  return workspace.run({toolOf(toolchain, "llvm-objdump"), "-d", "--mcpu=" + toolchain.processor,
                        "--mattr=" + wave, object});
}

Error generateObject(const Toolchain &toolchain, const Workspace &workspace) {
  const std::string wave = compose("+wavefrontsize{0}", toolchain.waveSize);
  if (toolchain.llvmMajor > LLVM_VERSION_MAJOR)
    return workspace.run({ownToolOf(toolchain), "compile", workspace.path("linked.bc"),
                          workspace.path("kernels.o"), toolchain.processor, wave});
  const std::string cpu = "-mcpu=" + toolchain.processor;
  const std::string features = "-mattr=" + wave;
  if (Error error =
          workspace.run({toolOf(toolchain, "opt"), "-O3", cpu, features,
                         workspace.path("linked.bc"), "-o", workspace.path("optimised.bc")}))
    return error;
  return workspace.run({toolOf(toolchain, "llc"), "-O3", cpu, features, "-filetype=obj",
                        "-pass-remarks=amdgpu-remove-incompatible-functions",
                        workspace.path("optimised.bc"), "-o", workspace.path("kernels.o")});
}

Error buildCodeObject(const Toolchain &toolchain, const Workspace &workspace) {
  const std::string wave = std::to_string(toolchain.waveSize);
  if (toolchain.llvmMajor == LLVM_VERSION_MAJOR)
    return workspace.run({BCRESOLVE_PROGRAM, "compile", workspace.path("kernels.ll"), "-t",
                          toolchain.processor, "--wave", wave, "--device-lib-path",
                          toolchain.folder, "-o", workspace.path("kernels.hsaco")},
                         /*mayWarn=*/true);
  if (Error error = link(toolchain, workspace))
    return error;
  if (Error error = generateObject(toolchain, workspace))
    return error;
  return workspace.run({toolOf(toolchain, "ld.lld"), "-shared", workspace.path("kernels.o"), "-o",
                        workspace.path("kernels.hsaco")});
}

/// Empty if there is none.
std::string findFlaw(const Toolchain &toolchain, StringRef object, ArrayRef<Function> functions) {
  Expected<CodeObjectFacts> facts = readCodeObject(object);
  if (!facts)
    return takeDiagnostic(facts.takeError()).message;
  if (!facts->undefinedSymbols.empty())
    return "undefined symbol " + facts->undefinedSymbols.front();
  if (facts->processor != toolchain.processor || facts->kernels.size() != functions.size())
    return "the code object is for another processor, or lacks a kernel";
  for (const KernelFacts &kernel : facts->kernels)
    if (!kernel.hasBody() || kernel.waveSize != toolchain.waveSize)
      return "the kernel is empty, or has another wave size";
  for (const Function &function : functions)
    if (const uint32_t marker = markerOf(function);
        !object.contains({reinterpret_cast<const char *>(&marker), sizeof marker}))
      return "the code after the call is gone";
  return "";
}

} // namespace

Messages Toolchain::refusals(ArrayRef<Function> functions) const {
  const Workspace workspace(functions);
  orExit(link(*this, workspace));
  const std::string lines = workspace.read("out");
  Messages messages;
  for (StringRef line : textLines(lines))
    messages.emplace(line.split('\t').first, line.split('\t').second);
  return messages;
}

Expected<std::string> Toolchain::linked(StringRef kernels) const {
  const Workspace workspace(kernels, 1);
  if (Error error = link(*this, workspace))
    return error;
  if (const std::string refusal = workspace.read("out"); !refusal.empty())
    return llvm::createStringError(refusal);
  return workspace.read("linked.bc");
}

Error Toolchain::compile(ArrayRef<Function> functions) const {
  const Workspace workspace(functions);
  if (Error error = buildCodeObject(*this, workspace))
    return error;
  std::string flaw = findFlaw(*this, workspace.read("kernels.hsaco"), functions);
  // LLVM has no disassembler for the oldest chips.
  if (flaw.empty() && findProcessor(processor)->isaNumber >= 8000) {
    if (Error error = disassemble(*this, workspace))
      return error;
    if (StringRef(workspace.read("out")).contains(".long"))
      flaw = "the code holds an instruction that the chip does not have";
  }
  return flaw.empty() ? Error::success() : llvm::createStringError(flaw);
}

} // namespace bcresolve::sweep
