#include "worker/codegen/generate.h"

#include "worker/codegen/flat_size.h"
#include "worker/codegen/inlining_limit.h"
#include "worker/codegen/kernel_checks.h"
#include "worker/codegen/library_calls.h"
#include "worker/codegen/library_functions.h"
#include "worker/codegen/llvm_faults.h"
#include "worker/codegen/prepare.h"
#include "worker/codegen/quick_pipeline.h"
#include "worker/codegen/register_scan.h"
#include "worker/codegen/undefined_symbols.h"
#include "worker/diagnostics.h"
#include "worker/llvm_option.h"
#include "worker/no_files.h"
#include "worker/optimise.h"
#include "worker/reply.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

/// The link has verified it, so this does not.
std::unique_ptr<llvm::Module> readPart(StringRef bitcode, llvm::LLVMContext &context) {
  const LlvmOption unverified("disable-auto-upgrade-debug-info", "true");
  return orAbandon(llvm::parseBitcodeFile({bitcode, "bitcode"}, context), "cannot read a part");
}

/// The libraries' internal functions have no names, so messages would have nothing to call them.
void nameAnonymousFunctions(llvm::Module &module) {
  std::vector<llvm::Function *> callers;
  for (llvm::Function &function : module)
    if (function.hasName())
      callers.push_back(&function);
  while (!callers.empty()) {
    llvm::Function &caller = *callers.back();
    callers.pop_back();
    for (llvm::Instruction &instruction : llvm::instructions(caller))
      if (llvm::Function *callee = definedCallee(instruction);
          callee && !callee->hasName() && callee->hasLocalLinkage()) {
        callee->setName(caller.getName() + ".part");
        callers.push_back(callee);
      }
  }
}

/// Gives the symbols that are left undefined.
Names optimisePart(llvm::Module &module, const GenerateRequest &request,
                   llvm::TargetMachine &machine) {
  const unsigned level = request.machine.level;
  Names called;
  for (const LibraryFunction &function : request.functions)
    called.push_back(function.name);
  if (!called.empty())
    makeExternal(module, called);
  describeInputs(module, request.functions);
  nameAnonymousFunctions(module);
  limitInlining(module);
  // Naming each new value costs time, and only assembly shows the names. Arguments keep theirs.
  module.getContext().setDiscardValueNames(!request.machine.writesAssembly);

  // What objects and assembly define shows only in the join, and text may well leave one undefined.
  // At level 0 it is the back end that drops the branches that are never taken.
  const bool knowsAllSymbols = request.objects.empty() && !request.machine.writesAssembly &&
                               module.getModuleInlineAsm().empty() && level > 0;
  const llvm::StringSet<> others(llvm::from_range, called);
  const auto optimiseFully = [&](llvm::Module &each) { optimise(each, machine, level); };
  if (knowsAllSymbols)
    if (Names undefined = findUndefinedEarly(module, others, optimiseFully); !undefined.empty())
      return undefined;
  if (request.isQuick)
    optimiseQuickly(module, machine, level);
  else
    optimiseFully(module);
  // Only the whole optimiser drops these bodies, and the back end crashes on a call to one.
  for (llvm::Function &function : module)
    if (function.hasAvailableExternallyLinkage())
      function.deleteBody();
  prepareForBackEnd(module, machine, level);
  prepareSanitizedLds(module, machine);
  Names unknown = findUnknownIntrinsics(module);
  return unknown.empty() && knowsAllSymbols ? findUndefined(module, others) : unknown;
}

Error reserveForObjects(llvm::Module &module, const GenerateRequest &request) {
  Registers most;
  for (const auto &object : request.objects) {
    Expected<Registers> used = scanFunctions(*object, request.machine);
    if (!used)
      return used.takeError();
    most.raiseTo(*used);
  }
  if (!request.objects.empty())
    reserveForExternalCalls(module, most);
  return Error::success();
}

Error checkPart(const llvm::Module &module, const GenerateRequest &request, Generated &generated) {
  std::vector<StringRef> objects = {generated.code};
  for (const auto &object : request.objects)
    objects.emplace_back(*object);
  Expected<CodeObjectFacts> facts = readCodeObject(generated.code);
  if (!facts)
    return facts.takeError();
  generated.spills = llvm::any_of(facts->kernels, [](const KernelFacts &kernel) {
    return kernel.vgprSpills > 0 || kernel.sgprSpills > 0;
  });
  return checkKernels(*facts, scanKernels(objects, request.functions, &module, request.machine));
}

} // namespace

Expected<Generated> generate(const GenerateRequest &request, BackEnds &backEnds) {
  Stopwatch stopwatch;
  const NoFiles noFiles;
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = readPart(request.bitcode, context);
  const BackEndScope scope(*module, request.origin, request.machine);
  BackEnd &backEnd = backEnds.forModule(*module, request.machine);
  Generated generated;
  generated.undefined = optimisePart(*module, request, backEnd.machine());
  stopwatch.lap("optimise");
  saveTemporary("3-optimised.ll", *module);
  if (!generated.undefined.empty())
    return generated;

  reserveRegistersFor(*module, request.functions);
  if (Error error = reserveForObjects(*module, request))
    return error;
  generated.code = backEnd.generate(*module);
  stopwatch.lap("generate");
  if (!request.machine.writesAssembly)
    if (Error error = checkPart(*module, request, generated))
      return error;
  stopwatch.lap("check");
  generated.warnings = std::exchange(report().journal.warnings, {});
  return generated;
}

Expected<LibraryFunction> compileFunction(const FunctionRequest &request, BackEnds &backEnds) {
  Stopwatch stopwatch;
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = readPart(request.bitcode, context);
  const Origin origin{request.name, "", ""};
  const BackEndScope scope(*module, origin, request.machine);
  LibraryFunction compiled =
      compileAlone(*module->getFunction(request.name), request.machine, backEnds);
  stopwatch.lap("library functions");
  return compiled;
}

} // namespace bcresolve::worker
