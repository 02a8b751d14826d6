#include "worker/link/objects.h"

#include "link/function_words.h"
#include "link/inputs.h"
#include "llvm_versions/llvm_compat.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::worker {
namespace {

/// The linker may then give its kernels the other definition, which they have not allowed for.
bool sharesFunction(const ObjectInput &object, ArrayRef<ObjectInput> objects,
                    const llvm::Module &module) {
  return llvm::any_of(object.facts.functions, [&](const std::string &name) {
    const llvm::GlobalValue *global = module.getNamedValue(name);
    return (global && !global->isDeclaration() && !global->hasLocalLinkage()) ||
           llvm::any_of(objects, [&](const ObjectInput &other) {
             return &other != &object && other.facts.functions.count(name);
           });
  });
}

} // namespace

Expected<ObjectInput> ObjectInput::read(const Input &file) {
  Expected<CodeObjectFacts> facts = readCodeObject(*file.contents, file.name);
  if (!facts)
    return facts.takeError();
  return ObjectInput{file, std::move(*facts)};
}

ModuleFacts ObjectInput::settings() const {
  ModuleFacts stated;
  stated.name = file.name;
  const std::string where = "the ELF header";
  stated.processor = {facts.processor, where};
  stated.codeObjectVersion = {facts.codeObjectVersion, where};
  if (facts.xnack)
    stated.xnack = {*facts.xnack, where};
  if (facts.sramEcc)
    stated.sramEcc = {*facts.sramEcc, where};
  if (!facts.kernels.empty())
    stated.waveSize = {facts.kernels.front().waveSize, "a kernel descriptor"};
  return stated;
}

Error checkNoDuplicates(ArrayRef<ObjectInput> objects, ArrayRef<const llvm::Module *> modules) {
  llvm::StringMap<StringRef> definers;
  for (const ObjectInput &object : objects)
    for (const std::string &name : object.facts.strongSymbols) {
      if (const auto [first, isNew] = definers.try_emplace(name, object.file.name); !isNew)
        return duplicateSymbol(name, first->second, object.file.name);
      for (const llvm::Module *module : modules)
        if (const llvm::GlobalValue *global = module->getNamedValue(name);
            global && !global->hasLocalLinkage() && global->isStrongDefinitionForLinker())
          return duplicateSymbol(name, module->getModuleIdentifier(), object.file.name);
    }
  return Error::success();
}

void recordObjectsIn(llvm::Module &module, ArrayRef<ObjectInput> objects) {
  llvm::LLVMContext &context = module.getContext();
  std::vector<llvm::GlobalValue *> kept;
  for (const ObjectInput &object : objects) {
    const ModuleFacts stated = object.settings();
    std::vector<std::string> features;
    if (stated.xnack)
      features.emplace_back(stated.xnack->value ? "+xnack" : "-xnack");
    if (stated.sramEcc)
      features.emplace_back(stated.sramEcc->value ? "+sramecc" : "-sramecc");
    if (stated.waveSize)
      features.push_back(compose("+wavefrontsize{0}", stated.waveSize->value));
    // Named after the file for the sake of messages. Nothing calls it, so it leaves no code.
    llvm::Function *witness = llvm::Function::Create(
        llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
        llvm::GlobalValue::InternalLinkage, "in " + object.file.name, module);
    llvm::IRBuilder<>(llvm::BasicBlock::Create(context, "", witness)).CreateRetVoid();
    witness->addFnAttr(speaksForModuleKey);
    witness->addFnAttr("target-cpu", object.facts.processor);
    witness->addFnAttr("target-features", llvm::join(features, ","));
    if (!module.getModuleFlag(codeObjectVersionFlag()))
      module.addModuleFlag(llvm::Module::Error, codeObjectVersionFlag(),
                           100 * object.facts.codeObjectVersion);
    for (const std::string &name : object.facts.undefinedSymbols)
      if (llvm::GlobalValue *global = module.getNamedValue(name);
          global && !global->isDeclaration())
        kept.push_back(global);
    // It replaces the object's weak one.
    for (const std::string &name : object.facts.functions)
      if (llvm::GlobalValue *global = module.getNamedValue(name))
        if (!global->hasLocalLinkage() && global->isStrongDefinitionForLinker())
          kept.push_back(global);
  }
  if (!kept.empty())
    llvm::appendToCompilerUsed(module, kept);
}

std::vector<InputObject> describeObjects(ArrayRef<ObjectInput> objects,
                                         const llvm::Module &module) {
  std::vector<InputObject> described;
  for (const ObjectInput &object : objects)
    described.push_back({object.file, sharesFunction(object, objects, module)});
  return described;
}

Error checkCalls(const InputObject &caller, const CodeObjectFacts &facts, StringRef name,
                 const Registers &needed) {
  for (const KernelFacts &kernel : facts.kernels) {
    // A call to another file makes LLVM reserve a stack, so a kernel without one makes none.
    const bool hasStack = kernel.usesDynamicStack || kernel.scratchBytes > 0;
    if (!caller.sharesFunction && (!hasStack || facts.undefinedSymbols.empty()))
      continue;
    Registers has = kernel.registers;
    // Later chips have one file for both kinds, and count them together.
    if (facts.processor != "gfx908")
      has.vgprs -= std::min(has.agprs, has.vgprs);
    if (has.vgprs < needed.vgprs || has.agprs < needed.agprs || has.sgprs < needed.sgprs)
      return fail(BCR_ERROR_CONFLICT,
                  compose("the kernel {0} in {1} declares too few registers for its calls into {2}",
                          kernel.name, caller.file.name, name),
                  compose("give the LLVM IR of {0} in place of the object", caller.file.name),
                  {{"declares", has.str()}, {"needs", needed.str()}});
  }
  return Error::success();
}

void yieldToObjects(llvm::Module &module, ArrayRef<ObjectInput> objects) {
  for (const ObjectInput &object : objects)
    for (const std::string &name : object.facts.strongSymbols) {
      auto *global = llvm::dyn_cast_or_null<llvm::GlobalObject>(module.getNamedValue(name));
      if (!global || global->isDeclaration() || global->hasLocalLinkage())
        continue;
      if (auto *function = llvm::dyn_cast<llvm::Function>(global))
        function->deleteBody();
      else if (auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(global))
        variable->setInitializer(nullptr);
      global->setLinkage(llvm::GlobalValue::ExternalLinkage);
      global->setComdat(nullptr);
    }
}

} // namespace bcresolve::worker
