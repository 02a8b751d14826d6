#include "link/import.h"

#include "link/context_mapper.h"
#include "link/function_copier.h"
#include "link/variants.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::GlobalValue;

/// The module's declaration of `symbol`, which the import replaces.
GlobalValue *declarationOf(const Symbol &symbol, llvm::Module &module) {
  GlobalValue *own = symbol.isExported ? module.getNamedValue(symbol.name) : nullptr;
  return own && own->isDeclarationForLinker() ? own : nullptr;
}

void replace(GlobalValue &declaration, llvm::Constant &definition) {
  declaration.replaceAllUsesWith(
      llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(&definition, declaration.getType()));
  declaration.eraseFromParent();
}

/// The libraries' variables, which all variants share. By their place, since many have no name.
using SharedVariables = std::map<std::pair<Library, ptrdiff_t>, GlobalValue *>;

class Importer {
public:
  Importer(llvm::Module &module, const LibrarySet &libraries, SharedVariables &variables)
      : module_(module), libraries_(libraries), variables_(variables),
        mapper_(module.getContext(), *this) {}

  void import(const Closure &closure) {
    const ArrayRef<const Symbol *> symbols = closure.definitions;
    for (const Symbol *symbol : symbols)
      if (const GlobalValue *declaration = declarationOf(*symbol, module_))
        mapper_.equate(symbol->definition->getValueType(), declaration->getValueType());
    // Definitions refer to each other, so all must exist before any is filled.
    for (const Symbol *symbol : symbols)
      if (llvm::isa<llvm::GlobalObject>(symbol->definition))
        create(*symbol);
    for (const Symbol *symbol : symbols)
      if (llvm::isa<llvm::GlobalAlias>(symbol->definition))
        if (GlobalValue *declaration = declarationOf(*symbol, module_))
          replace(*declaration, *(*this)(*symbol->definition));
    for (const Symbol *symbol : symbols)
      fill(*symbol);
    std::vector<GlobalValue *> keptAlive;
    for (const Symbol *symbol : closure.keptAlive)
      if (GlobalValue *copy = copies_.lookup(symbol))
        keptAlive.push_back(copy);
    if (!keptAlive.empty())
      llvm::appendToCompilerUsed(module_, keptAlive);
  }

  /// The module's counterpart of a library's global.
  llvm::Constant *operator()(const GlobalValue &global) {
    const Symbol *symbol = libraries_.symbolOf(global);
    if (!symbol)
      return declareIntrinsic(cast<llvm::Function>(global));
    if (GlobalValue *copy = copies_.lookup(symbol))
      return copy;
    if (symbol->control || isOverridden(*symbol, module_))
      return module_.getNamedValue(symbol->name);
    return mapper_.map(cast<llvm::GlobalAlias>(symbol->definition)->getAliasee());
  }

private:
  llvm::Function *declareIntrinsic(const llvm::Function &intrinsic) {
    if (llvm::Function *known = module_.getFunction(intrinsic.getName()))
      return known;
    // LLVM gives an intrinsic its attributes by its name.
    return llvm::Function::Create(
        cast<llvm::FunctionType>(mapper_.map(intrinsic.getFunctionType())),
        GlobalValue::ExternalLinkage, intrinsic.getName(), module_);
  }

  llvm::GlobalObject *createEmpty(const llvm::GlobalObject &source) {
    llvm::Type *type = mapper_.map(source.getValueType());
    if (const auto *variable = dyn_cast<llvm::GlobalVariable>(&source)) {
      auto *copy = new llvm::GlobalVariable(
          module_, type, variable->isConstant(), GlobalValue::InternalLinkage, nullptr, "", nullptr,
          variable->getThreadLocalMode(), variable->getAddressSpace(),
          variable->isExternallyInitialized());
      copy->setAlignment(variable->getAlign());
      copy->setAttributes(mapper_.map(variable->getAttributes()));
      if (variable->hasSanitizerMetadata())
        copy->setSanitizerMetadata(variable->getSanitizerMetadata());
      return copy;
    }
    const auto &function = cast<llvm::Function>(source);
    auto *copy =
        llvm::Function::Create(cast<llvm::FunctionType>(type), GlobalValue::InternalLinkage,
                               function.getAddressSpace(), "", &module_);
    copy->setCallingConv(function.getCallingConv());
    copy->setAttributes(mapper_.map(function.getAttributes()));
    copy->setAlignment(function.getAlign());
    return copy;
  }

  /// All but debug information.
  void copyMetadata(const llvm::GlobalObject &source, llvm::GlobalObject &copy) {
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>, 4> attachments;
    source.getAllMetadata(attachments);
    for (const auto &[kind, node] : attachments)
      if (kind != llvm::LLVMContext::MD_dbg)
        copy.addMetadata(mapper_.mapMetadataKind(source.getContext(), kind),
                         *cast<llvm::MDNode>(mapper_.map(node)));
  }

  void create(const Symbol &symbol) {
    const auto &source = cast<llvm::GlobalObject>(*symbol.definition);
    GlobalValue **shared = nullptr;
    if (const auto *variable = dyn_cast<llvm::GlobalVariable>(&source);
        variable && !variable->isConstant())
      shared = &variables_[{symbol.library, std::distance(source.getParent()->global_begin(),
                                                          variable->getIterator())}];
    if (shared && *shared) {
      if (GlobalValue *declaration = declarationOf(symbol, module_))
        replace(*declaration, **shared);
      copies_[&symbol] = *shared;
      return;
    }
    llvm::GlobalObject *copy = createEmpty(source);
    if (shared)
      *shared = copy;
    copy->setUnnamedAddr(source.getUnnamedAddr());
    if (source.hasSection())
      copy->setSection(source.getSection());
    if (source.hasMetadata())
      copyMetadata(source, *copy);
    if (GlobalValue *declaration = declarationOf(symbol, module_)) {
      // The module may compare the address, even if the library does not.
      copy->setUnnamedAddr(
          GlobalValue::getMinUnnamedAddr(source.getUnnamedAddr(), declaration->getUnnamedAddr()));
      replace(*declaration, *copy);
    }
    copy->setName(symbol.name);
    // As in clang: the calls that instrumentation adds later must still find the runtime.
    if (symbol.library == Library::Asan && symbol.isExported && copy->getName() == symbol.name) {
      copy->setLinkage(source.getLinkage());
      copy->setVisibility(source.getVisibility());
    }
    copies_[&symbol] = copy;
  }

  void fill(const Symbol &symbol) {
    if (const auto *function = dyn_cast<llvm::Function>(symbol.definition))
      copyFunctionBody(*function, symbol.blockOrder, *cast<llvm::Function>(copies_.lookup(&symbol)),
                       mapper_);
    else if (const auto *variable = dyn_cast<llvm::GlobalVariable>(symbol.definition))
      cast<llvm::GlobalVariable>(copies_.lookup(&symbol))
          ->setInitializer(mapper_.map(variable->getInitializer()));
  }

  llvm::Module &module_;
  const LibrarySet &libraries_;
  SharedVariables &variables_;
  ContextMapper mapper_;
  llvm::SmallDenseMap<const Symbol *, GlobalValue *, 32> copies_;
};

void defineControl(llvm::Module &module, const ControlSymbol &symbol, const Settings &settings) {
  GlobalValue *declaration = module.getNamedValue(symbol.name);
  if (declaration && !declaration->isDeclarationForLinker())
    return;
  // The module reads as many bits as it has declared.
  llvm::Type *type = declaration && declaration->getValueType()->isIntegerTy()
                         ? declaration->getValueType()
                         : llvm::Type::getIntNTy(module.getContext(), symbol.bits);
  const llvm::APInt value =
      llvm::APInt(32, controlValue(symbol, settings)).zextOrTrunc(type->getIntegerBitWidth());
  auto *constant =
      new llvm::GlobalVariable(module, type, /*isConstant=*/true, GlobalValue::InternalLinkage,
                               llvm::ConstantInt::get(type, value), "", nullptr,
                               GlobalValue::NotThreadLocal, constantAddressSpace);
  constant->setUnnamedAddr(GlobalValue::UnnamedAddr::Local);
  constant->setAlignment(module.getDataLayout().getABITypeAlign(type));
  if (declaration)
    replace(*declaration, *constant);
  constant->setName(symbol.name);
}

/// Inputs from two compilers may have declared it under both names.
void rename(llvm::Module &module, StringRef from, StringRef to) {
  GlobalValue *declaration = module.getNamedValue(from), *other = module.getNamedValue(to);
  if (!declaration)
    return;
  if (other && !other->hasLocalLinkage())
    return replace(*declaration, *other);
  if (other)
    other->setName(to + ".local");
  declaration->setName(to);
}

using StandIns = llvm::MapVector<llvm::Function *, std::string>;

/// Gives the functions of `variant` nameless declarations of their own for what they import.
StandIns makeStandIns(llvm::Module &module, const Closure &closure, unsigned variant) {
  StandIns standIns;
  for (const Symbol *symbol : closure.definitions) {
    auto *declaration = llvm::dyn_cast_or_null<llvm::Function>(declarationOf(*symbol, module));
    if (!declaration)
      continue;
    auto *standIn = llvm::Function::Create(declaration->getFunctionType(),
                                           GlobalValue::ExternalLinkage, "", module);
    declaration->replaceUsesWithIf(standIn,
                                   [&](llvm::Use &use) { return variantOf(use) == variant; });
    standIns[standIn] = symbol->name;
  }
  return standIns;
}

/// So that the next variant can have the name.
void retire(GlobalValue *global) {
  if (global && global->use_empty() && (global->isDeclaration() || global->hasLocalLinkage()))
    global->eraseFromParent();
  else if (global)
    global->setName(global->getName() + ".variant");
}

} // namespace

void importClosures(llvm::Module &module, ArrayRef<Import> imports) {
  for (const Import &import : imports)
    for (const auto &[from, to] : import.closure.renamed)
      rename(module, from, to);
  std::vector<StandIns> standIns(imports.size());
  for (unsigned variant = 1; variant < imports.size(); ++variant)
    standIns[variant] = makeStandIns(module, imports[variant].closure, variant);
  SharedVariables variables;
  for (unsigned variant = 0; variant < imports.size(); ++variant) {
    const Import &import = imports[variant];
    for (const auto &[standIn, name] : standIns[variant]) {
      // Only the sanitizer's runtime is imported with external linkage, and one copy serves all.
      GlobalValue *earlier = module.getNamedValue(name);
      if (earlier && !earlier->isDeclarationForLinker() && !earlier->hasLocalLinkage()) {
        replace(*standIn, *earlier);
        continue;
      }
      retire(earlier);
      standIn->setName(name);
    }
    // The constants stay even where every load was folded, as the record of what was chosen.
    for (const ControlSymbol *symbol : import.closure.controls)
      defineControl(module, *symbol, import.settings);
    const auto lock = import.libraries->lockForReading();
    Importer(module, *import.libraries, variables).import(import.closure);
    for (const ControlSymbol *symbol : import.closure.controls)
      if (llvm::any_of(imports, [&](const Import &other) {
            return controlValue(*symbol, other.settings) != controlValue(*symbol, import.settings);
          }))
        retire(module.getNamedValue(symbol->name));
  }
}

} // namespace bcresolve
