#include "codegen/compile.h"

#include "codegen/library_functions.h"
#include "codegen/llvm_faults.h"
#include "codegen/prepare.h"
#include "codegen/quick_pipeline.h"
#include "codegen/register_scan.h"
#include "codegen/undefined_symbols.h"
#include "diagnostics.h"
#include "module_input.h"
#include "no_files.h"
#include "optimise.h"
#include "reply.h"

#include <llvm/IR/Module.h>

namespace bcresolve::worker {
namespace {

MachineChoice choiceIn(const Records &request) {
  constexpr unsigned highestLevel = 3;
  MachineChoice choice{request.valueOf("processor").str(), request.valueOf("features").str()};
  if (request.valueOf("level").getAsInteger(10, choice.level) || choice.level > highestLevel)
    fail("bcresolve-worker does not know this request; it may belong to another libbcresolve");
  choice.writesAssembly = request.first("assembly") != nullptr;
  return choice;
}

} // namespace

bool Compiler::answer(const Records &request) {
  std::vector<std::string> objects;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  if (const std::string *bitcode = request.first("bitcode")) {
    const NoFiles noFiles;
    replyWithDiagnostics(context);
    module = readModule(*bitcode, context);
    if (request.first("extract")) {
      for (const std::string &name : request.all("extract"))
        reply("function", compileAlone(*module->getFunction(name), choiceIn(request), backEnds_));
      return true;
    }
    objects.push_back(generate(*module, request));
  }
  if (anyFunctionDropped())
    return false;
  if (request.first("assembly")) {
    reply("assembly", objects.front());
    return true;
  }
  llvm::append_range(objects, request.all("object"));
  if (request.first("count-registers"))
    for (const std::string &object : objects)
      reply("registers", scanFunctions(object, choiceIn(request)).str());
  for (const std::string &function : request.all("function"))
    objects.push_back(LibraryFunction::parse(function).object);
  const std::vector<std::string> undefined = undefinedSymbols(objects);
  for (const std::string &symbol : undefined)
    reply("undefined", symbol);
  if (!undefined.empty())
    return false;
  const std::string codeObject = linker_.link(objects);
  for (const auto &[kernel, registers] : scanKernels(codeObject, module.get(), choiceIn(request))) {
    reply("kernel", kernel);
    reply("reaches", registers.str());
  }
  reply("code-object", codeObject);
  return true;
}

std::string Compiler::generate(llvm::Module &module, const Records &request) {
  const CauseScope causes(module);
  const MachineChoice choice = choiceIn(request);
  BackEnd &backEnd = backEnds_.forModule(module, choice);
  std::vector<LibraryFunction> functions;
  for (const std::string &function : request.all("function"))
    functions.push_back(LibraryFunction::parse(function));
  describeInputs(module, functions);

  prepareForOptimiser(module);
  // Naming each new value costs time, and only assembly shows the names. Arguments keep theirs.
  module.getContext().setDiscardValueNames(!choice.writesAssembly);
  // What objects and assembly define shows only in the link, and text may well leave one undefined.
  const bool knowsAllSymbols =
      !request.first("object") && !choice.writesAssembly && module.getModuleInlineAsm().empty();
  llvm::StringSet<> others;
  for (const LibraryFunction &function : functions)
    others.insert(function.name);
  const auto optimiseFully = [&](llvm::Module &each) {
    optimise(each, backEnd.machine(), choice.level);
  };
  if (knowsAllSymbols && choice.level > 0)
    refuseUndefinedEarly(module, others, optimiseFully);
  if (request.first("quick"))
    optimiseQuickly(module, backEnd.machine(), choice.level);
  else
    optimiseFully(module);
  // Only the whole optimiser drops these bodies, and the back end crashes on a call to one.
  for (llvm::Function &function : module)
    if (function.hasAvailableExternallyLinkage())
      function.deleteBody();
  prepareForBackEnd(module, backEnd.machine(), choice.level);
  prepareSanitizedLds(module, backEnd.machine());
  refuseUnknownIntrinsics(module);
  // At level 0 it is the back end that drops the branches that are never taken.
  if (knowsAllSymbols && choice.level > 0)
    refuseUndefined(module, others);

  reserveRegistersFor(module, functions);
  if (request.first("object")) {
    RegisterCounts most;
    for (const std::string &object : request.all("object"))
      most.raiseTo(scanFunctions(object, choice));
    reserveForExternalCalls(module, most);
  }
  return backEnd.generate(module);
}

} // namespace bcresolve::worker
