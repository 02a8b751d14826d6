#include "worker/codegen/disassemble.h"

#include "llvm_versions/back_end_interface.h"
#include "llvm_versions/llvm_compat.h"
#include "worker/codegen/back_end.h"
#include "worker/reply.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace bcresolve::worker {
namespace {

class Printer {
public:
  Printer(const std::string &processor, unsigned waveSize)
      : machine_(createMachine(triple_, {processor, compose("+wavefrontsize{0}", waveSize)})),
        context_(triple_, machine_->getMCAsmInfo(), machine_->getMCRegisterInfo(),
                 machine_->getMCSubtargetInfo()) {
    LLVMInitializeAMDGPUDisassembler();
    const llvm::Target &target = machine_->getTarget();
    reader_.reset(target.createMCDisassembler(tableOf(machine_->getMCSubtargetInfo()), context_));
    writer_.reset(target.createMCInstPrinter(triple_, 0, tableOf(machine_->getMCAsmInfo()),
                                             tableOf(machine_->getMCInstrInfo()),
                                             tableOf(machine_->getMCRegisterInfo())));
  }

  void print(StringRef code, uint64_t address, std::string &text) const {
    constexpr uint64_t wordBytes = 4;
    for (uint64_t size = 0; !code.empty(); code = code.substr(size), address += size) {
      std::string line;
      llvm::raw_string_ostream stream(line);
      if (llvm::MCInst instruction;
          reader_->getInstruction(instruction, size, llvm::arrayRefFromStringRef(code), address,
                                  llvm::nulls()) != llvm::MCDisassembler::Fail) {
        writer_->printInst(&instruction, address, "", tableOf(machine_->getMCSubtargetInfo()),
                           stream);
      } else {
        size = wordBytes;
        line = "(no instruction: " + llvm::toHex(code.take_front(size)) + ")";
      }
      text += compose("  {0,-58} ; {1:x-}\n", StringRef(line).trim(), address);
    }
  }

private:
  const llvm::Triple triple_{"amdgcn-amd-amdhsa"};
  const std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> reader_;
  std::unique_ptr<llvm::MCInstPrinter> writer_;
};

/// By their section and address: the name and the bytes.
using Functions = std::map<std::pair<uint64_t, uint64_t>, std::pair<StringRef, StringRef>>;

Functions functionsOf(const llvm::object::ELF64LEObjectFile &file) {
  constexpr const char *context = "cannot read the code object";
  Functions functions;
  for (const auto &table : {file.symbols(), file.getDynamicSymbolIterators()})
    for (const llvm::object::ELFSymbolRef &symbol : table) {
      const auto section = orAbandon(symbol.getSection(), context);
      if (section == file.section_end() || symbol.getELFType() != llvm::ELF::STT_FUNC)
        continue;
      const uint64_t address = orAbandon(symbol.getValue(), context);
      functions[{section->getIndex(), address}] = {
          orAbandon(symbol.getName(), context),
          orAbandon(section->getContents(), context)
              .substr(address - section->getAddress(), symbol.getSize())};
    }
  return functions;
}

} // namespace

Expected<std::string> disassemble(const DisassembleRequest &request) {
  const Input &input = request.file;
  Expected<CodeObjectFacts> facts = readCodeObject(*input.contents, input.name);
  if (!facts)
    return facts.takeError();
  const std::optional<Processor> processor = findProcessor(facts->processor);
  if (!processor || !llvmKnowsProcessor(processor->name) || processor->isaNumber < 8000)
    return fail(
        BCR_ERROR_UNSUPPORTED_TARGET,
        compose("LLVM {0} cannot disassemble code for {1}", LLVM_VERSION_MAJOR, facts->processor),
        "name another target, or use the llvm-objdump of the ROCm that made it");
  llvm::StringMap<unsigned> waveSizes;
  for (const KernelFacts &kernel : facts->kernels)
    waveSizes[StringRef(kernel.symbol).rsplit(".kd").first] = kernel.waveSize;
  const unsigned usualWaveSize =
      facts->kernels.empty() ? processor->defaultWaveSize() : facts->kernels.front().waveSize;
  const auto file = orAbandon(llvm::object::ELF64LEObjectFile::create({*input.contents, ""}),
                              "cannot read the code object");
  std::map<unsigned, Printer> printers;
  std::string text = compose("; {0}\n", facts->target());
  for (const auto &[place, function] : functionsOf(file)) {
    const auto &[name, code] = function;
    const unsigned waveSize = waveSizes.try_emplace(name, usualWaveSize).first->second;
    text += compose("\n{0}:\n", escapeControls(name));
    printers.try_emplace(waveSize, processor->name, waveSize == 32 ? 32 : 64)
        .first->second.print(code, place.second, text);
  }
  return text;
}

} // namespace bcresolve::worker
