#include "link/inputs.h"

#include "link/adapt.h"
#include "link/data_layout.h"
#include "link/exports.h"
#include "link/function_words.h"
#include "link/input_words.h"
#include "link/module_facts.h"
#include "link/symbol_types.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

namespace bcresolve {
namespace {

using llvm::GlobalValue;

StringRef fileOf(const GlobalValue &global) {
  return global.getParent()->getModuleIdentifier();
}

bool isShared(const GlobalValue &global) {
  return !global.hasLocalLinkage() && global.hasName() && !startsWith(global.getName(), "llvm.");
}

template <typename Value, typename Facts>
Error checkAgree(ArrayRef<ModuleFacts> inputs, Stated<Value> Facts::*fact, const char *what) {
  const ModuleFacts *first = nullptr;
  for (const ModuleFacts &input : inputs) {
    if (!(input.*fact))
      continue;
    if (!first)
      first = &input;
    if ((first->*fact)->value != (input.*fact)->value)
      return fail(BCR_ERROR_CONFLICT,
                  compose("{0} and {1} differ in their {2}: {3} and {4}", first->name, input.name,
                          what, (first->*fact)->value, (input.*fact)->value),
                  "build every input for the same target, with the same settings");
  }
  return Error::success();
}

/// Fails, naming both, if two are for different targets or code object versions. With objects,
/// whose calls cannot be seen, also if they differ in the wave size.
Error checkSameTarget(std::vector<ModuleFacts> inputs, bool hasObjects) {
  for (ModuleFacts &input : inputs) {
    if (!input.codeObjectVersion && input.impliedCodeObjectVersion)
      input.codeObjectVersion = input.impliedCodeObjectVersion;
    for (const FunctionFacts &stated : input.ofFunctions)
      input.waveSize = !hasObjects      ? std::nullopt
                       : input.waveSize ? input.waveSize
                                        : stated.waveSize;
  }
  // Version 6 has the hidden arguments of version 5.
  if (llvm::any_of(inputs, [](const ModuleFacts &input) {
        return input.codeObjectVersion && input.codeObjectVersion->value == 6;
      }))
    for (ModuleFacts &input : inputs)
      if (input.impliedCodeObjectVersion && input.impliedCodeObjectVersion->value == 5)
        input.codeObjectVersion.reset();
  if (Error error = checkAgree(inputs, &ModuleFacts::processor, "target"))
    return error;
  if (Error error = checkAgree(inputs, &ModuleFacts::xnack, "xnack setting"))
    return error;
  if (Error error = checkAgree(inputs, &ModuleFacts::sramEcc, "sramecc setting"))
    return error;
  if (Error error = checkAgree(inputs, &ModuleFacts::waveSize, "wave size"))
    return error;
  return checkAgree(inputs, &ModuleFacts::codeObjectVersion, "code object version");
}

void recordInputName(llvm::Module &input) {
  llvm::LLVMContext &context = input.getContext();
  llvm::MDNode *name =
      llvm::MDNode::get(context, llvm::MDString::get(context, input.getModuleIdentifier()));
  for (llvm::Function &function : input)
    if (!function.isDeclaration())
      function.setMetadata(inputNameKey, name);
}

class Joiner {
public:
  Error addInput(llvm::Module &input) {
    for (GlobalValue &global : input.global_values())
      if (isShared(global) && !global.isDeclarationForLinker()) {
        GlobalValue *&known = definitions_[global.getName()];
        if (known && known->isStrongDefinitionForLinker() && global.isStrongDefinitionForLinker())
          return duplicateSymbol(global.getName(), fileOf(*known), fileOf(global));
        if (!known || global.isStrongDefinitionForLinker())
          known = &global;
      }
    used_.push_back(&input);
    return Error::success();
  }

  /// Drops the libraries that nothing needs, and the definitions that an earlier file has made.
  void chooseLibraries(Modules &libraries, ArrayRef<std::string> alsoNeeded) {
    for (const auto &library : libraries)
      for (GlobalValue &global : library->global_values())
        if (isShared(global) && !global.isDeclarationForLinker())
          definitions_.try_emplace(global.getName(), &global);
    llvm::SmallPtrSet<const llvm::Module *, 8> isUsed(used_.begin(), used_.end());
    const auto need = [&](StringRef name) {
      if (GlobalValue *definition = definitions_.lookup(name))
        if (isUsed.insert(definition->getParent()).second)
          used_.push_back(definition->getParent());
    };
    for (const std::string &name : alsoNeeded)
      need(name);
    // The list grows meanwhile.
    for (size_t index = 0; index < used_.size(); ++index) // NOLINT(modernize-loop-convert)
      for (const GlobalValue &global : used_[index]->global_values())
        if (isShared(global) && !global.use_empty())
          need(global.getName());
    llvm::erase_if(libraries, [&](const auto &library) {
      if (isUsed.count(library.get()))
        return false;
      for (const GlobalValue &global : library->global_values())
        if (definitions_.lookup(global.getName()) == &global)
          definitions_.erase(global.getName());
      return true;
    });
  }

  /// Fails unless the modules go together, and then makes each keep its meaning beside the others.
  Error prepare(ArrayRef<ModuleFacts> others) const {
    std::vector<ModuleFacts> facts;
    for (const llvm::Module *module : used_)
      if (Error error = readModuleFacts(*module).moveInto(facts.emplace_back()))
        return error;
    llvm::append_range(facts, others);
    if (Error error = checkSameTarget(facts, !others.empty()))
      return error;
    for (llvm::Module *module : used_) {
      adoptTargetLayout(*module);
      adaptToBackEnd(*module);
    }
    for (const llvm::Module *module : used_)
      for (const GlobalValue &use : module->global_values())
        if (Error error = checkType(use))
          return error;
    confineControls(used_, facts);
    return Error::success();
  }

  const GlobalValue *definitionOf(StringRef name) const { return definitions_.lookup(name); }

private:
  Error checkType(const GlobalValue &use) const {
    const GlobalValue *definition = isShared(use) ? definitionOf(use.getName()) : nullptr;
    const std::optional<TypeClash> clash =
        definition ? findTypeClash(use, *definition) : std::nullopt;
    if (!clash)
      return Error::success();
    return fail(BCR_ERROR_CONFLICT,
                compose("{0} and {1} disagree on the type of {2}", fileOf(use), fileOf(*definition),
                        llvm::demangle(use.getName().str())),
                "declare it in one header that both include",
                {{"declared", compose("{0}, in {1}", clash->use, fileOf(use))},
                 {"defined", compose("{0}, in {1}", clash->definition, fileOf(*definition))}});
  }

  llvm::StringMap<GlobalValue *> definitions_;
  std::vector<llvm::Module *> used_;
};

/// llvm::Linker reports through the context, whose default handler prints and exits.
class CollectedErrors {
public:
  explicit CollectedErrors(llvm::LLVMContext &context)
      : context_(context), before_(context.getDiagnosticHandler()) {
    context.setDiagnosticHandler(std::make_unique<Handler>(text));
  }
  ~CollectedErrors() { context_.setDiagnosticHandler(std::move(before_)); }

  std::string text;

private:
  struct Handler final : llvm::DiagnosticHandler {
    explicit Handler(std::string &text) : stream(text) {}
    bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
      llvm::DiagnosticPrinterRawOStream printer(stream);
      if (diagnostic.getSeverity() == llvm::DS_Error)
        diagnostic.print(printer);
      return true;
    }
    llvm::raw_string_ostream stream;
  };

  llvm::LLVMContext &context_;
  std::unique_ptr<llvm::DiagnosticHandler> before_;
};

/// Making a linker takes a walk over all of `module`, so there is one for all the others.
Error linkInto(llvm::Module &module, llvm::MutableArrayRef<std::unique_ptr<llvm::Module>> others,
               unsigned flags = llvm::Linker::Flags::None) {
  CollectedErrors errors(module.getContext());
  llvm::Linker linker(module);
  for (std::unique_ptr<llvm::Module> &other : others)
    if (const std::string name = other->getModuleIdentifier();
        linker.linkInModule(std::move(other), flags))
      return fail(
          BCR_ERROR_CONFLICT,
          compose("cannot link {0} with {1}: {2}", name, module.getModuleIdentifier(), errors.text),
          "build every input with the same compiler and settings");
  return Error::success();
}

/// Leaves only what a reference can reach, and lets an earlier file's definition win.
void makeOptional(llvm::Module &library, const Joiner &joiner) {
  for (const char *list : {"llvm.used", "llvm.compiler.used"})
    if (llvm::GlobalVariable *kept = library.getNamedGlobal(list))
      kept->eraseFromParent();
  for (GlobalValue &global : library.global_values())
    if (isShared(global) && global.isStrongDefinitionForLinker() &&
        joiner.definitionOf(global.getName()) != &global)
      global.setLinkage(GlobalValue::WeakAnyLinkage);
    else if (isShared(global) && global.hasLinkOnceLinkage())
      // llvm::Linker would drop it while only a later library uses it.
      global.setLinkage(GlobalValue::getWeakLinkage(global.hasLinkOnceODRLinkage()));
}

Error linkLibraries(llvm::Module &module, Modules libraries, ArrayRef<std::string> alsoNeeded) {
  // As one, so that they may call each other in any order.
  std::unique_ptr<llvm::Module> merged = std::move(libraries.front());
  libraries.erase(libraries.begin());
  if (Error error = linkInto(*merged, libraries))
    return error;
  // Such a body is only a hint for the inliner, and the linker would take it for the definition.
  for (llvm::Function &function : module)
    if (const GlobalValue *real = merged->getNamedValue(function.getName());
        function.hasAvailableExternallyLinkage() && real && !real->isDeclarationForLinker())
      function.deleteBody();
  std::vector<std::string> functions;
  for (const llvm::Function &function : *merged)
    if (const GlobalValue *own = module.getNamedValue(function.getName());
        !function.isDeclaration() && isShared(function) && (!own || own->isDeclaration()) &&
        !isKernel(function) && !llvm::is_contained(alsoNeeded, function.getName()))
      functions.push_back(function.getName().str());
  // The linker takes whatever is declared, used or not.
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty() &&
        merged->getNamedValue(function.getName()))
      function.eraseFromParent();
  for (const std::string &name : alsoNeeded)
    if (const GlobalValue *definition = merged->getNamedValue(name))
      if (!module.getNamedValue(name))
        new llvm::GlobalVariable(module, llvm::Type::getInt8Ty(module.getContext()), false,
                                 GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                 GlobalValue::NotThreadLocal, definition->getAddressSpace());
  if (Error error = linkInto(module, merged, llvm::Linker::Flags::LinkOnlyNeeded))
    return error;
  for (const std::string &name : functions)
    if (llvm::Function *function = module.getFunction(name); function && !function->empty()) {
      function->setLinkage(GlobalValue::InternalLinkage);
      function->setComdat(nullptr);
    }
  return Error::success();
}

} // namespace

Error duplicateSymbol(StringRef name, StringRef first, StringRef second) {
  return fail(
      BCR_ERROR_CONFLICT,
      compose("{0} is defined in both {1} and {2}", llvm::demangle(name.str()), first, second),
      "keep one definition, or rename one; all but kernels may instead be static or inline");
}

Error joinInputs(llvm::Module &module, Modules inputs, Modules libraries,
                 ArrayRef<std::string> alsoNeeded, ArrayRef<ModuleFacts> others) {
  Joiner joiner;
  if (Error error = joiner.addInput(module))
    return error;
  for (const auto &input : inputs)
    if (Error error = joiner.addInput(*input))
      return error;
  joiner.chooseLibraries(libraries, alsoNeeded);
  if (Error error = joiner.prepare(others))
    return error;
  for (const auto &library : libraries)
    makeOptional(*library, joiner);
  for (const Modules *modules : {&inputs, &libraries})
    for (const auto &each : *modules)
      recordInputName(*each);

  // llvm::Linker drops an inline definition that only a later input uses.
  std::vector<std::pair<std::string, GlobalValue::LinkageTypes>> discardable;
  for (const auto &input : inputs)
    for (GlobalValue &global : input->global_values())
      if (global.hasLinkOnceLinkage() && joiner.definitionOf(global.getName()) == &global) {
        discardable.emplace_back(global.getName(), global.getLinkage());
        global.setLinkage(GlobalValue::getWeakLinkage(global.hasLinkOnceODRLinkage()));
      }
  if (Error error = linkInto(module, inputs))
    return error;
  for (const auto &[name, linkage] : discardable)
    if (GlobalValue *global = module.getNamedValue(name))
      global->setLinkage(linkage);
  return libraries.empty() ? Error::success()
                           : linkLibraries(module, std::move(libraries), alsoNeeded);
}

} // namespace bcresolve
