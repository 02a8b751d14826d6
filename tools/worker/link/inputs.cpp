#include "worker/link/inputs.h"

#include "link/inputs.h"
#include "llvm_versions/llvm_compat.h"
#include "worker/link/containers.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::worker {
namespace {

/// A copy of `input` in the context of `first`, after the same checks. It is not parsed there,
/// because each attempt at a later LLVM's IR needs a new context.
Expected<std::unique_ptr<llvm::Module>> parseBeside(Program &program, const Input &input) {
  ParsedModule &first = program.module;
  auto parsed = ParsedModule::parse(*input.contents, input.name, program.intrinsics);
  if (!parsed)
    return parsed.takeError();
  llvm::append_range(first.warnings, parsed->warnings);
  const std::string bitcode = bitcodeOf(parsed->get());
  auto module = loadLazily({bitcode, input.name}, first.get().getContext());
  if (module)
    if (Error error = (*module)->materializeAll())
      return error;
  return module;
}

Error addModules(Program &program, ArrayRef<Input> files, Modules &modules) {
  for (const Input &file : files) {
    if (Error error = parseBeside(program, file).moveInto(modules.emplace_back()))
      return error;
    for (const llvm::GlobalValue &global : modules.back()->global_values())
      if (global.isDeclaration() && !global.use_empty())
        program.users.try_emplace(global.getName().str(), file.name);
  }
  return Error::success();
}

Error joinAll(Program &program, ArrayRef<Input> others, ArrayRef<Input> libraries) {
  llvm::Module &module = program.module.get();
  Modules otherModules, libraryModules;
  if (Error error = addModules(program, others, otherModules))
    return error;
  if (Error error = addModules(program, libraries, libraryModules))
    return error;
  std::vector<const llvm::Module *> whole = {&module};
  for (const auto &other : otherModules)
    whole.push_back(other.get());
  if (Error error = checkNoDuplicates(program.objects, whole))
    return error;

  // What is left of an object's symbols in IR is weak, or in a library.
  yieldToObjects(module, program.objects);
  for (const Modules *modules : {&otherModules, &libraryModules})
    for (const auto &each : *modules)
      yieldToObjects(*each, program.objects);

  std::vector<ModuleFacts> facts;
  std::vector<std::string> needed;
  for (const ObjectInput &object : program.objects) {
    facts.push_back(object.settings());
    llvm::append_range(needed, object.facts.undefinedSymbols);
  }
  if (Error error =
          joinInputs(module, std::move(otherModules), std::move(libraryModules), needed, facts))
    return error;
  program.hasIr |= !module.global_values().empty();
  recordObjectsIn(module, program.objects);
  return Error::success();
}

/// LLVM sees no use of a function that only assembly names, and a hidden one would then be dropped.
void keepWhatAssemblyNames(llvm::Module &module) {
  std::string assembly;
  llvm::raw_string_ostream stream(assembly);
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->isInlineAsm())
        stream << llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString() << '\n';
  std::vector<llvm::GlobalValue *> named;
  for (llvm::Function &function : module)
    if (function.hasHiddenVisibility() && function.isStrongDefinitionForLinker() &&
        (StringRef(assembly).contains(function.getName()) ||
         assemblyMentions(module, function.getName())))
      named.push_back(&function);
  if (!named.empty())
    llvm::appendToCompilerUsed(module, named);
}

} // namespace

Expected<Program> Program::read(const Job &job, StringRef target, IntrinsicsFor intrinsics) {
  std::vector<Input> inputs, modules, libraries;
  std::vector<ObjectInput> objects;
  if (Error error = entriesFor(job.inputs, target).moveInto(inputs))
    return error;
  for (Input &input : inputs) {
    if (isArchive(*input.contents))
      return fail(BCR_ERROR_INVALID_MODULE, compose("{0} is an archive", input.name),
                  "give it as a library, or give its members as inputs");
    const bool isObject = isRelocatableObject(*input.contents);
    if (isObject && job.product != Product::CodeObject)
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("{0} is an object file, and can only go into a code object", input.name),
                  "for IR or assembly, give LLVM IR, as `clang -c -emit-llvm -nogpulib` makes");
    if (!isObject)
      modules.push_back(std::move(input));
    else if (Error error = ObjectInput::read(input).moveInto(objects.emplace_back()))
      return error;
  }
  if (Error error = entriesFor(job.libraries, target).moveInto(libraries))
    return error;

  const bool hasIr = !modules.empty();
  if (!hasIr)
    modules.push_back(Input::of(objects.front().file.name, "; only objects"));
  auto first = ParsedModule::parse(*modules[0].contents, modules[0].name, intrinsics);
  if (!first)
    return first.takeError();
  Program program{std::move(*first), std::move(objects), hasIr, intrinsics};
  if (modules.size() > 1 || !libraries.empty() || !program.objects.empty())
    if (Error error = joinAll(program, ArrayRef<Input>(modules).drop_front(), libraries))
      return error;
  if (job.generatesCode())
    keepWhatAssemblyNames(program.module.get());
  return program;
}

} // namespace bcresolve::worker
