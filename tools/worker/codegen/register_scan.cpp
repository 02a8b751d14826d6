#include "worker/codegen/register_scan.h"

#include "link/foreign_symbols.h"
#include "llvm_versions/back_end_interface.h"
#include "worker/reply.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace bcresolve::worker {
namespace {

constexpr const char *unreadable = "cannot read an object";

/// `name` is LLVM's, such as "VGPR4_VGPR5".
void countRegister(llvm::StringRef name, Registers &counts) {
  for (llvm::StringRef part : llvm::split(name, '_')) {
    uint64_t *count = part.consume_front("VGPR")   ? &counts.vgprs
                      : part.consume_front("AGPR") ? &counts.agprs
                      : part.consume_front("SGPR") ? &counts.sgprs
                                                   : nullptr;
    if (uint64_t number = 0; count && !part.getAsInteger(10, number))
      *count = std::max(*count, number + 1);
  }
}

struct FunctionScan {
  Registers registers;
  bool isKernel = false;
  bool hasInvalidInstruction = false;
  /// gfx1250 reaches registers beyond 256 through a mode, so the count is too low.
  bool switchesBanks = false;

  void add(const FunctionScan &other) {
    registers.raiseTo(other.registers);
    isKernel |= other.isKernel;
    hasInvalidInstruction |= other.hasInvalidInstruction;
    switchesBanks |= other.switchesBanks;
  }
};

class Scanner {
public:
  /// Making one takes longer than scanning a small kernel, so the last is kept.
  static const Scanner &of(const MachineChoice &choice) {
    static std::unique_ptr<Scanner> kept;
    if (!kept || kept->choice_.processor != choice.processor ||
        kept->choice_.features != choice.features)
      kept = std::make_unique<Scanner>(choice);
    return *kept;
  }

  explicit Scanner(const MachineChoice &choice)
      : choice_(choice), machine_(createMachine(triple_, choice)),
        context_(triple_, machine_->getMCAsmInfo(), machine_->getMCRegisterInfo(),
                 machine_->getMCSubtargetInfo()) {
    LLVMInitializeAMDGPUDisassembler();
    // There is none for gfx6 and gfx7.
    if (llvm::AMDGPU::getIsaVersion(choice.processor).Major >= 8)
      disassembler_.reset(machine_->getTarget().createMCDisassembler(
          tableOf(machine_->getMCSubtargetInfo()), context_));
  }

  /// Adds its functions, by name.
  void scan(llvm::StringRef object, llvm::StringMap<FunctionScan> &functions) const {
    const auto file =
        orAbandon(llvm::object::ELF64LEObjectFile::create({object, "object"}), unreadable);
    for (const llvm::object::ELFSymbolRef &symbol : file.symbols()) {
      llvm::StringRef name = orAbandon(symbol.getName(), unreadable);
      const auto section = orAbandon(symbol.getSection(), unreadable);
      if (section == file.section_end())
        continue;
      if (symbol.getELFType() == llvm::ELF::STT_FUNC)
        scanCode(orAbandon(section->getContents(), unreadable)
                     .substr(orAbandon(symbol.getValue(), unreadable) - section->getAddress(),
                             symbol.getSize()),
                 functions[name]);
      else if (name.consume_back(".kd"))
        functions[name].isKernel = true;
    }
  }

  /// The same, for an object that many jobs share.
  void scanShared(llvm::StringRef object, llvm::StringMap<FunctionScan> &functions) const {
    const auto [entry, isNew] = shared_.try_emplace(object);
    if (isNew)
      scan(object, entry->second);
    for (const auto &[name, found] : entry->second)
      functions[name].add(found);
  }

private:
  const Registers &countsFor(llvm::MCRegister named) const {
    const auto [entry, isNew] = counts_.try_emplace(named.id());
    if (isNew)
      countRegister(tableOf(machine_->getMCRegisterInfo()).getName(named), entry->second);
    return entry->second;
  }

  void scanCode(llvm::StringRef code, FunctionScan &scan) const {
    for (uint64_t size = 0; !code.empty(); code = code.substr(size)) {
      llvm::MCInst instruction;
      if (!disassembler_ ||
          disassembler_->getInstruction(instruction, size, llvm::arrayRefFromStringRef(code), 0,
                                        llvm::nulls()) == llvm::MCDisassembler::Fail) {
        scan.hasInvalidInstruction = true;
        return;
      }
      const llvm::StringRef name =
          tableOf(machine_->getMCInstrInfo()).getName(instruction.getOpcode());
      scan.switchesBanks |= name.starts_with("S_SET_VGPR_MSB");
      // It names a register for each of four channels, also where the image has one.
      if (name.starts_with("IMAGE_STORE"))
        continue;
      for (const llvm::MCOperand &operand : instruction)
        if (operand.isReg())
          scan.registers.raiseTo(countsFor(operand.getReg()));
    }
  }

  const llvm::Triple triple_{"amdgcn-amd-amdhsa"};
  const MachineChoice choice_;
  const std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  mutable llvm::DenseMap<unsigned, Registers> counts_;
  mutable llvm::StringMap<llvm::StringMap<FunctionScan>> shared_;
};

llvm::StringRef symbolOf(const llvm::Value &global) {
  return llvm::GlobalValue::dropLLVMManglingEscape(global.getName());
}

/// Raises the counts of each function to those of all that it can call.
void addCallees(const llvm::Module &module, llvm::StringMap<FunctionScan> &functions) {
  Registers throughPointer;
  for (const auto &[name, scan] : functions)
    if (const llvm::Function *known = module.getFunction(name);
        known && !scan.isKernel &&
        known->hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
      throughPointer.raiseTo(scan.registers);
  llvm::StringMap<std::vector<llvm::StringRef>> callers;
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->isIndirectCall())
        functions[symbolOf(function)].registers.raiseTo(throughPointer);
      else if (call && !call->isInlineAsm() &&
               call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
        callers[symbolOf(*call->getCalledOperand())].push_back(symbolOf(function));
  std::vector<llvm::StringRef> pending(callers.keys().begin(), callers.keys().end());
  while (!pending.empty()) {
    const llvm::StringRef callee = pending.back();
    pending.pop_back();
    for (const llvm::StringRef caller : callers[callee])
      if (!callee.empty() && functions[caller].registers.raiseTo(functions[callee].registers))
        pending.push_back(caller);
  }
}

} // namespace

Expected<Registers> scanFunctions(StringRef object, const MachineChoice &choice) {
  llvm::StringMap<FunctionScan> functions;
  Scanner::of(choice).scan(object, functions);
  Registers counts;
  for (const auto &[name, scan] : functions) {
    if (scan.isKernel)
      continue;
    if (scan.hasInvalidInstruction || scan.switchesBanks)
      return fail(
          BCR_ERROR_CODE_GENERATION,
          compose("{0} is in an object whose use of registers cannot be counted",
                  readableName(name)),
          "give its LLVM IR in the place of the object",
          {{"reason", scan.switchesBanks ? "it uses more than 256 vector registers"
                                         : "it cannot be disassembled for " + choice.processor}});
    counts.raiseTo(scan.registers);
  }
  return counts;
}

std::map<std::string, Registers> scanKernels(ArrayRef<StringRef> objects,
                                             ArrayRef<LibraryFunction> library,
                                             const llvm::Module *module,
                                             const MachineChoice &choice) {
  llvm::StringMap<FunctionScan> functions;
  for (const StringRef object : objects)
    Scanner::of(choice).scan(object, functions);
  for (const LibraryFunction &function : library)
    Scanner::of(choice).scanShared(function.object, functions);
  if (module)
    addCallees(*module, functions);
  std::map<std::string, Registers> kernels;
  for (const auto &[name, scan] : functions)
    if (scan.isKernel)
      kernels[name.str()] = scan.registers;
  return kernels;
}

} // namespace bcresolve::worker
