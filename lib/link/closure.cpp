#include "link/closure.h"

#include "link/context_mapper.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

std::string typeText(const llvm::Type *type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return stream.str();
}

bool callFits(const llvm::CallBase &call, const llvm::Function &callee) {
  const llvm::FunctionType *made = call.getFunctionType();
  const llvm::FunctionType *real = callee.getFunctionType();
  const llvm::Type *madeResult = made->getReturnType();
  const llvm::Type *realResult = real->getReturnType();
  // HIP's headers have declared ockl's 64-bit ids as 32-bit, which reads the low half.
  const bool takesLowHalf = madeResult->isIntegerTy(32) && realResult->isIntegerTy(64);
  return call.getCallingConv() == callee.getCallingConv() &&
         (takesLowHalf || ContextMapper::sameShape(realResult, madeResult)) &&
         std::equal(real->param_begin(), real->param_end(), made->param_begin(), made->param_end(),
                    ContextMapper::sameShape);
}

class ClosureBuilder {
public:
  ClosureBuilder(const llvm::Module &module, StringRef name, LibrarySet &libraries)
      : module_(module), name_(name), libraries_(libraries) {}

  Expected<Closure> build() {
    if (libraries_.settings().asan)
      if (Error error = addSanitizerRuntime())
        return error;
    for (const llvm::GlobalValue *global : undefinedGlobals(module_))
      if (Error error = addRoot(*global))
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
    }
    return Error::success();
  }

  Error addRoot(const llvm::GlobalValue &global) {
    const StringRef name = global.getName();
    Expected<const Symbol *> symbol = libraries_.find(name);
    if (!symbol)
      return symbol.takeError();
    if (*symbol) {
      checkCalls(global, **symbol);
      addMention(**symbol, nullptr);
      addUse(**symbol, **symbol);
    } else if (global.isDeclaration() && !global.hasExternalWeakLinkage()) {
      if (isDeviceLibraryName(name))
        reportUndefined(name, name_);
      else
        closure_.foreignSymbols.push_back(name.str());
    }
    return Error::success();
  }

  std::string fileOf(Library library) const {
    return libraryStem(library) + libraries_.install().suffix;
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
    if (symbol.control || !used_.insert(&symbol).second || isOverridden(symbol, module_))
      return;
    if (!symbol.definition) {
      reportUndefined(symbol.name, compose("{0} in {1}", root.name, fileOf(root.library)));
      return;
    }
    if (!symbol.obstacle.empty())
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

  void reportUndefined(StringRef name, StringRef user) {
    const Install &install = libraries_.install();
    const std::optional<Library> home = homeLibrary(name);
    if (home && !install.has(libraryStem(*home)))
      return report(
          takeDiagnostic(missingLibrary(install, *home, compose("{0} calls {1}", user, name))));
    // Only the first fault shows its fix, and the search for a near name is slow.
    const std::optional<std::string> near = closure_.fault ? std::nullopt : closestExport(name);
    const char *otherwise = "this ROCm does not have it: use one that does";
    Diagnostic fault{BCR_ERROR_UNDEFINED_SYMBOL,
                     compose("undefined symbol {0}", name),
                     near ? compose("did you mean {0}? If not, {1}", *near, otherwise)
                          : compose("check the name; if it is right, {0}", otherwise),
                     {{"used by", user.str()}}};
    if (home)
      fault.notes.push_back({"not in", install.pathOf(libraryStem(*home))});
    report(std::move(fault));
  }

  void reportObstacle(const Symbol &symbol, const Symbol &root) {
    const std::string &processor = libraries_.settings().target.processor.name;
    const std::string subject = &symbol == &root      ? "it"
                                : symbol.name.empty() ? "a part of it"
                                                      : "its callee " + symbol.name;
    report(
        {BCR_ERROR_UNSUPPORTED_FUNCTION,
         compose("{0} cannot run on {1}: {2} {3}", root.name, processor, subject, symbol.obstacle),
         compose("do not call it on {0}, or use a newer ROCm", processor),
         {{"used by", name_.str()},
          {"file", libraries_.install().pathOf(libraryStem(symbol.library))}}});
  }

  /// LLVM takes a call of the wrong type without complaint, and makes wrong code of it.
  void checkCalls(const llvm::GlobalValue &declaration, const Symbol &symbol) {
    const auto *callee =
        symbol.definition
            ? llvm::dyn_cast_or_null<llvm::Function>(symbol.definition->getAliaseeObject())
            : nullptr;
    for (const llvm::User *user : declaration.users()) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
      if (!call || call->getCalledOperand() != &declaration)
        continue;
      const auto lock = libraries_.lockForReading();
      if (callee && callFits(*call, *callee))
        continue;
      const bool sameConvention = !callee || call->getCallingConv() == callee->getCallingConv();
      return report(
          {BCR_ERROR_INVALID_MODULE,
           compose("{0} calls {1} with the wrong {2}", name_, symbol.name,
                   sameConvention ? "type" : "calling convention"),
           "declare and call it as the library defines it",
           {{"called", typeText(call->getFunctionType())},
            {"defined", callee ? compose("{0} in {1}", typeText(callee->getFunctionType()),
                                         fileOf(symbol.library))
                               : "as a variable"}}});
    }
  }

  static constexpr size_t maxNotes = 12;

  const llvm::Module &module_;
  StringRef name_;
  LibrarySet &libraries_;
  Closure closure_;
  llvm::SmallPtrSet<const Symbol *, 32> mentioned_;
  llvm::SmallPtrSet<const Symbol *, 32> used_;
};

} // namespace

std::vector<const llvm::GlobalValue *> undefinedGlobals(const llvm::Module &module) {
  std::vector<const llvm::GlobalValue *> globals;
  for (const llvm::GlobalValue &global : module.global_values()) {
    if (!global.isDeclarationForLinker() || global.use_empty())
      continue;
    const auto *function = llvm::dyn_cast<llvm::Function>(&global);
    // An external array in address space 3 is dynamic shared memory, which the launch provides.
    constexpr unsigned sharedAddressSpace = 3;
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
  const llvm::GlobalValue *own = symbol.isExported ? module.getNamedValue(symbol.name) : nullptr;
  return own && !own->isDeclarationForLinker() && !own->hasLocalLinkage();
}

Expected<Closure> computeClosure(const llvm::Module &module, StringRef moduleName,
                                 LibrarySet &libraries) {
  return ClosureBuilder(module, moduleName, libraries).build();
}

std::string adviceForForeignSymbol(StringRef name) {
  static constexpr const char *libm[] = {"acos",  "asin", "atan", "atan2", "cbrt",  "cos",
                                         "cosh",  "erf",  "exp",  "exp2",  "expm1", "fmod",
                                         "hypot", "log",  "log2", "log10", "log1p", "pow",
                                         "sin",   "sinh", "sqrt", "tan",   "tanh"};
  const bool isDouble = llvm::is_contained(libm, name);
  StringRef stem = name;
  if (isDouble || (stem.consume_back("f") && llvm::is_contained(libm, stem)))
    return compose("a GPU has no libm: call __ocml_{0}_{1}", stem, isDouble ? "f64" : "f32");
  return "define it in the module, or first link in the bitcode that does (llvm-link)";
}

} // namespace bcresolve
