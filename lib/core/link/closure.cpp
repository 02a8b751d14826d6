#include "link/closure.h"

#include "link/call_sites.h"
#include "link/exports.h"
#include "link/opencl_names.h"
#include "link/signature.h"
#include "link/variants.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

const llvm::Function *functionOf(const llvm::GlobalValue *global) {
  return global ? llvm::dyn_cast_or_null<llvm::Function>(global->getAliaseeObject()) : nullptr;
}

bool isDefinedIn(const llvm::Module &module, StringRef name) {
  const llvm::GlobalValue *own = module.getNamedValue(name);
  return own && !own->isDeclarationForLinker() && !own->hasLocalLinkage();
}

/// How a front end declares a function of which it wants only the address.
bool isPlaceholder(const llvm::Function &declaration) {
  return declaration.arg_empty() &&
         (declaration.isVarArg() || declaration.getReturnType()->isVoidTy());
}

class ClosureBuilder {
public:
  ClosureBuilder(const llvm::Module &module, StringRef name, LibrarySet &libraries)
      : module_(module), name_(name), libraries_(libraries) {}

  Expected<Closure> build(const Lowering &lowering, std::optional<unsigned> variant) {
    const auto isInVariant = [&](const llvm::Use &use) { return variantOf(use) == variant; };
    if (libraries_.settings().asan)
      if (Error error = addSanitizerRuntime())
        return error;
    for (const llvm::GlobalValue *global : undefinedGlobals(module_, lowering))
      if (!variant || llvm::any_of(global->uses(), isInVariant))
        if (Error error = addRoot(*global))
          return error;
    for (const Callee &callee : lowering.callees)
      if (Error error = addCallee(callee))
        return error;
    return std::move(closure_);
  }

private:
  /// All of it, because instrumentation adds its calls after the link.
  Error addSanitizerRuntime() {
    closure_.reach.libraries[Library::Asan] = "AddressSanitizer's runtime";
    Expected<std::vector<std::string>> names = libraries_.exportsOf(Library::Asan);
    if (!names)
      return names.takeError();
    for (const std::string &name : *names) {
      Expected<const Symbol *> symbol = libraries_.find(name);
      if (!symbol)
        return symbol.takeError();
      addMention(**symbol, nullptr);
      addUse(**symbol, **symbol);
      if (!isOverridden(**symbol, module_))
        closure_.keptAlive.push_back(*symbol);
    }
    return Error::success();
  }

  Error addRoot(const llvm::GlobalValue &global) {
    // LLVM itself turns OpenCL's printf into calls of this, after the link.
    const bool isPrintf = isOpenCl() && global.getName() == "printf";
    const StringRef name = isPrintf ? "__printf_alloc" : global.getName();
    Expected<const Symbol *> symbol = findInAnySpelling(name);
    if (!symbol)
      return symbol.takeError();
    if (!*symbol) {
      if (global.isDeclaration())
        addMissing(name, global.hasExternalWeakLinkage());
      return Error::success();
    }
    if (!isPrintf)
      checkCalls(global, **symbol);
    else if (!isOverridden(**symbol, module_))
      closure_.keptAlive.push_back(*symbol);
    addMention(**symbol, nullptr);
    addUse(**symbol, **symbol);
    return Error::success();
  }

  Expected<const Symbol *> findInAnySpelling(StringRef name) {
    Expected<const Symbol *> symbol = libraries_.find(name);
    if (!symbol || *symbol || !isOpenCl() || !startsWith(name, "_Z") || !name.contains('P'))
      return symbol;
    if (openClExports_.empty())
      if (Error error = libraries_.exportsOf(Library::OpenCl).moveInto(openClExports_))
        return error;
    const std::optional<std::string> other = otherSpelling(name, openClExports_);
    if (!other)
      return nullptr;
    closure_.renamed.emplace(name, *other);
    return libraries_.find(*other);
  }

  Error addCallee(const Callee &callee) {
    Expected<const Symbol *> symbol = libraries_.find(callee.name);
    if (!symbol)
      return symbol.takeError();
    const std::string user = compose("{0} in {1}", callee.purpose, name_);
    if (!*symbol) {
      if (!isDefinedIn(module_, callee.name))
        reportUndefined(callee.name, user);
      return Error::success();
    }
    if (callee.type)
      checkCallee(callee, **symbol);
    if (!isOverridden(**symbol, module_))
      closure_.reach.libraries.emplace((*symbol)->library,
                                       compose("{0} becomes {1}", user, callee.name));
    addMention(**symbol, nullptr);
    addUse(**symbol, **symbol);
    return Error::success();
  }

  void checkCallee(const Callee &callee, const Symbol &symbol) {
    const auto lock = libraries_.lockForReading();
    const llvm::Function *function = functionOf(symbol.definition);
    if (!function || !fits({callee.type, llvm::CallingConv::C}, *function))
      report({BCR_ERROR_UNSUPPORTED_FUNCTION,
              compose("{0} cannot stand for {1}: this ROCm gives it another type", callee.name,
                      callee.purpose),
              compose("call {0} yourself, as the library defines it", callee.name),
              {{"used by", name_.str()}, {"file", pathOf(symbol.library)}}});
  }

  void addMissing(StringRef name, bool isWeak) {
    const Install &install = libraries_.install();
    if (isDeviceLibraryName(name) && !isWeak)
      reportUndefined(name, name_);
    else if (isOpenCl() && !install.has(libraryStem(Library::OpenCl)))
      report(takeDiagnostic(
          missingLibrary(install, Library::OpenCl, compose("{0} calls {1}", name_, name))));
    else if (!isWeak || isDeviceLibraryName(name))
      closure_.foreignSymbols.push_back(name.str());
  }

  bool isOpenCl() const { return libraries_.settings().language == Language::OpenCl; }

  std::string fileOf(Library library) const {
    return libraryStem(library) + libraries_.install().suffix;
  }

  std::string pathOf(Library library) const {
    return libraries_.install().pathOf(libraryStem(library));
  }

  void addMention(const Symbol &symbol, const Symbol *user) {
    if (!mentioned_.insert(&symbol).second || isOverridden(symbol, module_))
      return;
    const auto reason = [&](const char *verb) {
      return (user ? fileOf(user->library) : name_.str()) + verb + symbol.name;
    };
    if (symbol.control) {
      closure_.controls.push_back(symbol.control);
      closure_.reach.controls.emplace(symbol.control->control, reason(" reads "));
    } else if (symbol.definition && !closure_.reach.libraries.count(symbol.library)) {
      closure_.reach.libraries.emplace(symbol.library, reason(" calls "));
    }
    for (const Symbol *next : symbol.mentions)
      addMention(*next, &symbol);
  }

  void addUse(const Symbol &symbol, const Symbol &root) {
    if (symbol.control || !used_.insert(&symbol).second)
      return;
    if (isOverridden(symbol, module_))
      return checkOverride(symbol);
    if (!symbol.definition) {
      reportUndefined(symbol.name, compose("{0} in {1}", root.name, pathOf(root.library)));
      return;
    }
    if (symbol.obstacle)
      reportObstacle(symbol, root);
    closure_.definitions.push_back(&symbol);
    for (const Symbol *next : symbol.uses)
      addUse(*next, root);
  }

  void report(Diagnostic fault) {
    if (!closure_.fault)
      closure_.fault = std::move(fault);
    else if (closure_.fault->notes.size() < maxNotes)
      closure_.fault->notes.push_back({"also", std::move(fault.message)});
  }

  std::optional<std::string> closestExport(StringRef name) {
    std::vector<std::string> exports;
    for (Library library : {Library::Ocml, Library::Ockl})
      if (auto names = llvm::expectedToOptional(libraries_.exportsOf(library)))
        llvm::append_range(exports, *names);
    std::vector<StringRef> candidates(exports.begin(), exports.end());
    for (const ControlSymbol &control : controlSymbols)
      candidates.push_back(control.name);
    return closestSpelling(name, candidates);
  }

  std::string adviceForUndefined(StringRef name) {
    if (std::optional<std::string> advice = adviceForRetiredFunction(name))
      return std::move(*advice);
    const std::optional<std::string> near = closestExport(name);
    const char *otherwise = "this ROCm does not have it: use one that does";
    return near ? compose("did you mean {0}? If not, {1}", *near, otherwise)
                : compose("check the name; if it is right, {0}", otherwise);
  }

  void reportUndefined(StringRef name, StringRef user) {
    const Install &install = libraries_.install();
    const std::optional<Library> home = homeLibrary(name);
    if (home && !install.has(libraryStem(*home)))
      return report(
          takeDiagnostic(missingLibrary(install, *home, compose("{0} calls {1}", user, name))));
    Diagnostic fault{BCR_ERROR_UNDEFINED_SYMBOL,
                     compose("undefined symbol {0}", name),
                     // Only the first fault shows its fix, and the search for a near name is slow.
                     closure_.fault ? "" : adviceForUndefined(name),
                     {{"used by", user.str()}}};
    if (home)
      fault.notes.push_back({"not in", pathOf(*home)});
    report(std::move(fault));
  }

  void reportObstacle(const Symbol &symbol, const Symbol &root) {
    const std::string &processor = libraries_.settings().target.processor.name;
    const std::string subject = &symbol == &root      ? "it"
                                : symbol.name.empty() ? "a part of it"
                                                      : "its callee " + symbol.name;
    const std::vector<Note> notes = {{"used by", name_.str()}, {"file", pathOf(symbol.library)}};
    if (symbol.obstacle->kind == Obstacle::Kind::TooNew)
      return report({BCR_ERROR_UNSUPPORTED_FUNCTION,
                     compose("{0} cannot be linked: {1} {2}", readableName(root.name), subject,
                             symbol.obstacle->text),
                     compose("do not call it, or {0}, or use a compiler built on a later LLVM",
                             libraries_.install().adviseInstead("an older ROCm")),
                     notes});
    report({BCR_ERROR_UNSUPPORTED_FUNCTION,
            compose("{0} cannot run on {1}: {2} {3}", readableName(root.name), processor, subject,
                    symbol.obstacle->text),
            compose("do not call it on {0}, or use a newer ROCm{1}", processor,
                    symbol.obstacle->kind == Obstacle::Kind::ChipLacks
                        ? ""
                        : "; reinstall this one if it may be damaged"),
            notes});
  }

  /// LLVM takes a call of the wrong type without complaint, and makes wrong code of it.
  void checkCalls(const llvm::GlobalValue &declaration, const Symbol &symbol) {
    const auto lock = libraries_.lockForReading();
    const llvm::Function *callee = functionOf(symbol.definition);
    const auto isRight = [&](const auto *caller) {
      return callee && fits(signatureOf(*caller), *callee);
    };
    const CallSites sites = findCallSites(declaration);
    for (const llvm::CallBase *call : sites.direct)
      if (!isRight(call))
        return reportWrongType("calls", symbol, signatureOf(*call));
    // A pointer may hold functions of several types in turn, so one call that fits is enough.
    if (!sites.indirect.empty()) {
      if (llvm::none_of(sites.indirect, isRight))
        reportWrongType("calls", symbol, signatureOf(*sites.indirect.front()));
      return;
    }
    const auto *declared = llvm::dyn_cast<llvm::Function>(&declaration);
    if (sites.escapes && declared && !isPlaceholder(*declared) && !isRight(declared))
      reportWrongType("declares", symbol, signatureOf(*declared));
  }

  /// The library will call the module's definition as it would call its own.
  void checkOverride(const Symbol &symbol) {
    const auto lock = libraries_.lockForReading();
    const llvm::Function *original = functionOf(symbol.definition);
    const llvm::Function *own = functionOf(module_.getNamedValue(symbol.name));
    if (original && own && !fits(signatureOf(*original), *own))
      reportWrongType("defines", symbol, signatureOf(*own));
  }

  void reportWrongType(const char *verb, const Symbol &symbol, Signature inModule) {
    const llvm::Function *original = functionOf(symbol.definition);
    report({BCR_ERROR_INVALID_MODULE,
            compose("{0} {1} {2} with the wrong type or calling convention", name_, verb,
                    readableName(symbol.name)),
            "declare it as the library defines it",
            {{"module", describe(inModule)},
             {"library", original ? compose("{0} in {1}", describe(signatureOf(*original)),
                                            pathOf(symbol.library))
                                  : "a variable"}}});
  }

  static constexpr size_t maxNotes = 12;

  const llvm::Module &module_;
  StringRef name_;
  LibrarySet &libraries_;
  Closure closure_;
  std::vector<std::string> openClExports_;
  llvm::SmallPtrSet<const Symbol *, 32> mentioned_;
  llvm::SmallPtrSet<const Symbol *, 32> used_;
};

} // namespace

std::vector<const llvm::GlobalValue *> undefinedGlobals(const llvm::Module &module,
                                                        const Lowering &lowering) {
  std::vector<const llvm::GlobalValue *> globals;
  for (const llvm::GlobalValue &global : module.global_values()) {
    if (!global.isDeclarationForLinker() || global.use_empty() ||
        (isOnlyListedAsUsed(global) && !isDeviceLibraryName(global.getName())) ||
        llvm::is_contained(lowering.replaced, &global))
      continue;
    const auto *function = llvm::dyn_cast<llvm::Function>(&global);
    // An external array in address space 3 is dynamic shared memory, which the launch provides.
    if (function ? function->getIntrinsicID() == llvm::Intrinsic::not_intrinsic
                 : global.getAddressSpace() != sharedAddressSpace)
      globals.push_back(&global);
  }
  return globals;
}

bool isDeviceLibraryName(StringRef name) {
  // The sanitizer's pass declares names of the host's runtime too, so its prefix proves nothing.
  return startsWith(name, "__oclc_") || homeLibrary(name).value_or(Library::Asan) != Library::Asan;
}

bool isOverridden(const Symbol &symbol, const llvm::Module &module) {
  return symbol.isExported && isDefinedIn(module, symbol.name);
}

Expected<Closure> computeClosure(const llvm::Module &module, StringRef moduleName,
                                 const Lowering &lowering, LibrarySet &libraries,
                                 std::optional<unsigned> variant) {
  return ClosureBuilder(module, moduleName, libraries).build(lowering, variant);
}

} // namespace bcresolve
