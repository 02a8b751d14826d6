#include "driver/objects.h"

#include "compat/llvm_compat.h"
#include "driver/kernel_checks.h"
#include "link/function_words.h"
#include "link/inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve {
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

Error checkCalls(const ObjectInput &caller, bool sharesFunction, StringRef name,
                 const Registers &needed) {
  for (const KernelFacts &kernel : caller.facts.kernels) {
    // A call to another file makes LLVM reserve a stack, so a kernel without one makes none.
    const bool hasStack = kernel.usesDynamicStack || kernel.scratchBytes > 0;
    if (!sharesFunction && (!hasStack || caller.facts.undefinedSymbols.empty()))
      continue;
    Registers has = kernel.registers;
    // Later chips have one file for both kinds, and count them together.
    if (caller.facts.processor != "gfx908")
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

void addObjects(Records &request, ArrayRef<ObjectInput> objects) {
  for (const ObjectInput &object : objects)
    request.add("object", *object.file.contents);
  if ((objects.size() > 1 || request.first("bitcode")) &&
      llvm::any_of(objects, [](const ObjectInput &each) { return !each.facts.kernels.empty(); }))
    request.add("count-registers");
}

Error checkCallsBetween(ArrayRef<ObjectInput> objects, const llvm::Module &module,
                        const Records &reply) {
  const std::vector<std::string> counts = reply.all("registers");
  if (counts.size() < objects.size())
    return Error::success();
  // A call may go through a table, so a kernel that calls out must cover every other file.
  const size_t firstObject = counts.size() - objects.size();
  for (size_t caller = 0; caller < objects.size(); ++caller)
    for (size_t callee = 0; callee < counts.size(); ++callee) {
      if (callee == firstObject + caller)
        continue;
      const std::string &file = callee < firstObject ? module.getModuleIdentifier()
                                                     : objects[callee - firstObject].file.name;
      if (Error error =
              checkCalls(objects[caller], sharesFunction(objects[caller], objects, module), file,
                         parseRegisters(counts[callee])))
        return error;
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

} // namespace bcresolve
