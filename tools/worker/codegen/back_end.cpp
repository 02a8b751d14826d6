#include "worker/codegen/back_end.h"

#include "worker/codegen/llvm_faults.h"
#include "worker/diagnostics.h"
#include "worker/llvm_option.h"
#include "worker/reply.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace bcresolve::worker {
namespace {

/// Assembler directives and debug information leave state in the passes that no reset clears.
bool leavesTraces(const llvm::Module &module) {
  if (!module.getModuleInlineAsm().empty() || !module.debug_compile_units().empty())
    return true;
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (call->isInlineAsm() &&
            !llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().empty())
          return true;
  return false;
}

/// All that the passes take from their first module and then keep.
std::string identityOf(const llvm::Module &module, const MachineChoice &choice) {
  const auto *version = llvm::mdconst::extract_or_null<llvm::ConstantInt>(
      module.getModuleFlag("amdhsa_code_object_version"));
  return (module.getTargetTriple().str() + " " + choice.processor + " " + choice.features + " " +
          llvm::Twine(choice.level) + " " + llvm::Twine(version ? version->getZExtValue() : 0))
      .str();
}

} // namespace

void initialiseBackEnd() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
}

std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Triple &triple,
                                                   const MachineChoice &choice) {
  initialiseBackEnd();
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    abandon(problem);
  llvm::TargetOptions options;
  // The kernels that run constructors and destructors look only there.
  options.UseInitArray = true;
  options.MCOptions.AsmVerbose = choice.writesAssembly;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, choice.processor, choice.features, options, llvm::Reloc::PIC_, std::nullopt,
      *llvm::CodeGenOpt::getLevel(static_cast<int>(choice.level))));
}

struct BackEnd::Parts {
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::SmallString<0> output;
  llvm::raw_svector_ostream stream{output};
  std::unique_ptr<llvm::legacy::PassManager> passes = std::make_unique<llvm::legacy::PassManager>();
  bool writesAssembly = false;
};

BackEnd::BackEnd(const llvm::Module &module, const MachineChoice &choice)
    : parts_(std::make_unique<Parts>()) {
  parts_->machine = createMachine(module.getTargetTriple(), choice);
  parts_->writesAssembly = choice.writesAssembly;
  parts_->passes->add(new llvm::TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  // At -O3 the back end runs GVN and LICM again, for the arithmetic that it has made. They would
  // spend most of their time on loads and stores, which the optimiser has just dealt with.
  const LlvmOption noLoads("enable-gvn-memdep", "false"),
      noPromotion("licm-mssa-max-acc-promotion", "0");
  CuringPasses passes(*parts_->passes);
  if (machine().addPassesToEmitFile(passes, parts_->stream, nullptr,
                                    choice.writesAssembly ? llvm::CodeGenFileType::AssemblyFile
                                                          : llvm::CodeGenFileType::ObjectFile))
    abandon("this LLVM cannot write AMDGPU object files");
}

BackEnd::~BackEnd() = default;

llvm::TargetMachine &BackEnd::machine() const {
  return *parts_->machine;
}

std::string BackEnd::generate(llvm::Module &module) {
  watchBackEnd(true);
  parts_->passes->run(module);
  watchBackEnd(false);
  // The printer of assembly holds text back until it is destroyed.
  if (parts_->writesAssembly)
    parts_->passes.reset();
  std::string bytes(parts_->output);
  parts_->output.clear();
  return bytes;
}

BackEnd &BackEnds::forModule(const llvm::Module &module, const MachineChoice &choice) {
  disposable_.reset();
  if (choice.writesAssembly || leavesTraces(module))
    return *(disposable_ = std::make_unique<BackEnd>(module, choice));
  constexpr size_t mostKept = 4;
  std::string identity = identityOf(module, choice);
  const auto found = llvm::find_if(kept_, [&](const auto &each) { return each.first == identity; });
  if (found == kept_.end())
    kept_.emplace_front(std::move(identity), std::make_unique<BackEnd>(module, choice));
  else
    kept_.splice(kept_.begin(), kept_, found);
  if (kept_.size() > mostKept)
    kept_.pop_back();
  return *kept_.front().second;
}

} // namespace bcresolve::worker
