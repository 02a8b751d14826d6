#include "driver/inputs.h"

#include "compat/llvm_compat.h"
#include "link/inputs.h"
#include "object/bundle.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve {
namespace {

bool isArchive(StringRef contents) {
  return llvm::identify_magic(contents) == llvm::file_magic::archive;
}

Error addMembers(const Input &library, std::vector<Input> &members) {
  auto archive = llvm::object::Archive::create({*library.contents, library.name});
  if (!archive)
    return archive.takeError();
  Error error = Error::success();
  for (const llvm::object::Archive::Child &child : (*archive)->children(error)) {
    Expected<llvm::MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return llvm::joinErrors(member.takeError(), std::move(error));
    // A HIP library has members with code for the host alone.
    if (isHostFile(member->getBuffer()) && !isBundle(member->getBuffer()))
      continue;
    members.push_back(Input::of(compose("{0}({1})", library.name, member->getBufferIdentifier()),
                                member->getBuffer().str()));
  }
  return error;
}

/// `input` itself, or what it has for `target` if it is a bundle.
Expected<Input> entryFor(const Input &input, StringRef target) {
  if (!isBundle(*input.contents))
    return input;
  Expected<Bundle> bundle = readBundle(*input.contents, input.name);
  if (!bundle)
    return bundle.takeError();
  const auto wanted = llvm::expectedToOptional(parseTargetId(target));
  std::vector<std::string> names;
  std::vector<const BundleEntry *> fitting;
  for (const BundleEntry &entry : bundle->entries) {
    names.push_back(entry.target);
    const auto id = llvm::expectedToOptional(parseTargetId(entry.target));
    if (!wanted || (id && id->processor.name == wanted->processor.name && id->runsOn(*wanted)))
      fitting.push_back(&entry);
  }
  if (fitting.size() == 1)
    return Input::of(input.name, fitting.front()->contents.str());
  return fail(fitting.empty() ? BCR_ERROR_CONFLICT : BCR_ERROR_NO_TARGET,
              compose("{0} is an offload bundle for {1}", input.name,
                      names.empty() ? "no AMD GPU" : listInWords(names)),
              fitting.empty() && wanted ? compose("build it for {0} too", target)
                                        : "name one of its targets");
}

/// A copy of `input` in the context of `first`, after the same checks. It is not parsed there,
/// because each attempt at a later LLVM's IR needs a new context.
Expected<std::unique_ptr<llvm::Module>> parseBeside(const ParsedModule &first, const Input &input) {
  Expected<ParsedModule> parsed = ParsedModule::parse(*input.contents, input.name);
  if (!parsed)
    return parsed.takeError();
  const std::string bitcode = parsed->bitcode();
  auto module = loadLazily({bitcode, input.name}, first.get().getContext());
  if (module)
    if (Error error = (*module)->materializeAll())
      return error;
  return module;
}

Error addModules(Program &program, ArrayRef<Input> files, Modules &modules) {
  for (const Input &file : files) {
    if (Error error = parseBeside(program.module, file).moveInto(modules.emplace_back()))
      return error;
    for (const llvm::GlobalValue &global : modules.back()->global_values())
      if (global.isDeclaration() && !global.use_empty())
        program.users.try_emplace(global.getName(), file.name);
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

Expected<std::vector<Input>> expandArchives(ArrayRef<Input> libraries) {
  std::vector<Input> members;
  for (const Input &library : libraries) {
    if (!isArchive(*library.contents))
      members.push_back(library);
    else if (startsWith(*library.contents, llvm::object::ThinArchiveMagic))
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("{0} is a thin archive, which only names other files", library.name),
                  "give those files as libraries, or copy them into an archive: llvm-ar qcL "
                  "whole.a " +
                      shellWord(library.name));
    else if (Error error = addMembers(library, members))
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("cannot read the archive {0}: {1}", library.name,
                          llvm::toString(std::move(error))),
                  "make it again, with llvm-ar");
  }
  return members;
}

Expected<Program> Program::read(const Job &job, StringRef target) {
  std::vector<Input> modules, libraries;
  std::vector<ObjectInput> objects;
  for (const Input &given : job.inputs) {
    Expected<Input> input = entryFor(given, target);
    if (!input)
      return input.takeError();
    if (isArchive(*input->contents))
      return fail(BCR_ERROR_INVALID_MODULE, compose("{0} is an archive", input->name),
                  "give it as a library, or give its members as inputs");
    const bool isObject = isRelocatableObject(*input->contents);
    if (isObject && job.product != Product::CodeObject)
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("{0} is an object file, and can only go into a code object", input->name),
                  "for IR or assembly, give LLVM IR, as `clang -c -emit-llvm -nogpulib` makes");
    if (!isObject)
      modules.push_back(std::move(*input));
    else if (Error error = ObjectInput::read(*input).moveInto(objects.emplace_back()))
      return error;
  }
  for (const Input &given : job.libraries)
    if (Error error = entryFor(given, target).moveInto(libraries.emplace_back()))
      return error;

  const bool hasIr = !modules.empty();
  if (!hasIr)
    modules.push_back(Input::of(objects.front().file.name, "; only objects"));
  Expected<ParsedModule> first = ParsedModule::parse(*modules[0].contents, modules[0].name);
  if (!first)
    return first.takeError();
  Program program{std::move(*first), std::move(objects), hasIr};
  if (modules.size() > 1 || !libraries.empty() || !program.objects.empty())
    if (Error error = joinAll(program, ArrayRef<Input>(modules).drop_front(), libraries))
      return error;
  if (job.generatesCode())
    keepWhatAssemblyNames(program.module.get());
  return program;
}

void Program::addTo(Records &request) const {
  if (hasIr)
    request.add("bitcode", module.bitcode());
  addObjects(request, objects);
}

bool Program::isUsedByObject(StringRef symbol) const {
  return llvm::any_of(objects, [&](const ObjectInput &object) { return object.uses(symbol); });
}

std::string Program::userOf(StringRef symbol) const {
  for (const ObjectInput &object : objects)
    if (object.uses(symbol))
      return object.file.name;
  const auto user = users.find(symbol);
  return user == users.end() ? module.name() : user->second;
}

} // namespace bcresolve
