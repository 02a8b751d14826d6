#include "libraries/library_set.h"

#include "libraries/copy_limits.h"
#include "libraries/fold_controls.h"
#include "libraries/instruction_gaps.h"
#include "libraries/known_faults.h"
#include "llvm_versions/llvm_compat.h"
#include "support/file_being_read.h"
#include "translate/intrinsic_names.h"
#include "translate/newer_bitcode.h"
#include "translate/newer_ir.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <mutex>

namespace bcresolve {
namespace {

using GlobalSet = llvm::SmallSetVector<llvm::GlobalValue *, 16>;

void addGlobalsIn(llvm::User &user, GlobalSet &globals) {
  for (llvm::Value *operand : user.operand_values()) {
    if (auto *global = llvm::dyn_cast_or_null<llvm::GlobalValue>(operand))
      globals.insert(global);
    else if (llvm::isa_and_nonnull<llvm::ConstantExpr, llvm::ConstantAggregate>(operand))
      addGlobalsIn(*llvm::cast<llvm::User>(operand), globals);
  }
}

GlobalSet globalsUsedBy(llvm::GlobalValue &definition) {
  GlobalSet globals;
  if (auto *function = llvm::dyn_cast<llvm::Function>(&definition))
    for (llvm::Instruction &instruction : llvm::instructions(*function))
      addGlobalsIn(instruction, globals);
  else
    addGlobalsIn(definition, globals);
  return globals;
}

/// The reader lets much through that would crash the folding here, or the host's passes later.
std::optional<Obstacle> verify(llvm::Function &function, Obstacle::Kind ofIntrinsic) {
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (!llvm::verifyFunction(function, &stream))
    return std::nullopt;
  if (const StringRef name = findMistypedIntrinsic(function); !name.empty())
    return Obstacle{ofIntrinsic, compose("calls {0}, which has another type in LLVM {1}", name,
                                         LLVM_VERSION_MAJOR)};
  return Obstacle{Obstacle::Kind::Unreadable,
                  compose("is damaged, or does not suit LLVM {0} ({1})", LLVM_VERSION_MAJOR,
                          StringRef(complaint).split('\n').first)};
}

} // namespace

struct LibrarySet::Loaded {
  LibraryFile file;
  LazyModule read = {};

  /// Of an obstacle where the library and this LLVM disagree on an intrinsic.
  Obstacle::Kind kindOfMismatch() const {
    return file.summary.llvmMajor > LLVM_VERSION_MAJOR ? Obstacle::Kind::TooNew
                                                       : Obstacle::Kind::Unreadable;
  }

  /// Null for a global that has come through whole.
  const Untranslated *untranslated(const llvm::GlobalValue &global) const {
    const auto found = read.untranslated.find(global.getName());
    return found == read.untranslated.end() ? nullptr : &found->second;
  }

  bool exports(const llvm::GlobalValue &global) const {
    const Untranslated *lost = untranslated(global);
    return lost ? lost->isExported : !global.isDeclaration() && !global.hasLocalLinkage();
  }
};

std::optional<Library> homeLibrary(StringRef name) {
  if (startsWith(name, "__ocml_") || startsWith(name, "__ocmlpriv_"))
    return Library::Ocml;
  if (startsWith(name, "__ockl_"))
    return Library::Ockl;
  if (startsWith(name, "__asan_"))
    return Library::Asan;
  return std::nullopt;
}

LibrarySet::LibrarySet(System system, std::shared_ptr<const Install> install,
                       const Settings &settings)
    : system_(std::move(system)), install_(std::move(install)), settings_(settings),
      attributes_(settings) {}

LibrarySet::~LibrarySet() = default;

template <typename Result, typename Change> Expected<Result> LibrarySet::update(Change change) {
  const std::unique_lock lock(mutex_);
  if (failure_)
    return fail(*failure_);
  return change();
}

Expected<llvm::Module *> LibrarySet::moduleOf(Library library, StringRef wanted) {
  const char *stem = libraryStem(library);
  if (!install_->has(stem))
    return nullptr;
  std::unique_ptr<Loaded> &loaded = loaded_[static_cast<size_t>(library)];
  if (loaded && loaded->read.module)
    return loaded->read.module.get();

  const std::string path = install_->pathOf(stem);
  if (!loaded) {
    Expected<LibraryFile> file = readLibraryFile(system_, path);
    if (!file)
      return file.takeError();
    if (system_.stamp(path) != install_->stamps.at(path))
      return damagedLibrary(path, "it changed while it was in use");
    loaded = std::make_unique<Loaded>(Loaded{std::move(*file)});
  }
  // Even a lazy load of opencl.bc takes tens of milliseconds.
  if (!loaded->file.summary.mentions(wanted))
    return nullptr;
  if (!context_) {
    context_ = makeQuietContext();
    context_->setDiscardValueNames(true);
  }
  const FileBeingRead note(path, loaded->file.contents->getBufferSize());
  if (Error error = loadTranslated(loaded->file.contents->getBuffer(), path, *context_)
                        .moveInto(loaded->read))
    return error;
  return loaded->read.module.get();
}

const LibrarySet::Loaded &LibrarySet::loadedOf(Library library) const {
  return *loaded_[static_cast<size_t>(library)];
}

Symbol &LibrarySet::addDefinition(llvm::GlobalValue &definition, Library library) {
  Symbol &symbol = symbols_.emplace_back();
  symbol.name = definition.getName().str();
  symbol.definition = &definition;
  symbol.library = library;
  symbol.isExported = loadedOf(library).exports(definition);
  byValue_[&definition] = &symbol;
  if (const Untranslated *lost = loadedOf(library).untranslated(definition))
    symbol.obstacle = {Obstacle::Kind::TooNew, lost->reason};
  else
    unprepared_.push_back(&symbol);
  return symbol;
}

Expected<Symbol *> LibrarySet::lookUp(StringRef name) {
  if (Symbol *known = byName_.lookup(name))
    return known;
  if (const ControlSymbol *control = findControlSymbol(name)) {
    Symbol &symbol = symbols_.emplace_back();
    symbol.name = name.str();
    symbol.control = control;
    return byName_[name] = &symbol;
  }
  const std::optional<Library> home = homeLibrary(name);
  // These two define ordinary names, such as malloc and step, which other code may mean otherwise.
  const auto isInUse = [&](Library library) {
    return library == Library::Asan
               ? settings_.asan
               : library != Library::OpenCl || settings_.language == Language::OpenCl;
  };
  // The large opencl.bc comes last.
  for (Library library :
       {Library::Asan, Library::Ocml, Library::Ockl, Library::Hip, Library::OpenCl}) {
    // As in clang, the sanitizer's runtime replaces some of ockl's functions, such as the heap's.
    if (library != home && (!isInUse(library) || (home && library != Library::Asan)))
      continue;
    Expected<llvm::Module *> module = moduleOf(library, name);
    if (!module)
      return module.takeError();
    llvm::GlobalValue *global = *module ? (*module)->getNamedValue(name) : nullptr;
    if (!global || !loadedOf(library).exports(*global))
      continue;
    Symbol *known = byValue_.lookup(global);
    return byName_[name] = known ? known : &addDefinition(*global, library);
  }
  return nullptr;
}

Expected<Symbol *> LibrarySet::symbolFor(llvm::GlobalValue &global, Library library) {
  if (Symbol *known = byValue_.lookup(&global))
    return known;
  const Loaded &loaded = loadedOf(library);
  // Merged bitcode is loaded once for each library in it, and a name must come from one copy.
  const std::optional<Library> home = homeLibrary(global.getName());
  const bool mayBeReplaced = home && (settings_.asan || home != library) && loaded.exports(global);
  if ((!global.isDeclaration() || loaded.untranslated(global)) && !mayBeReplaced &&
      !findControlSymbol(global.getName()))
    return &addDefinition(global, library);
  Expected<Symbol *> found = lookUp(global.getName());
  if (!found)
    return found.takeError();
  Symbol *symbol = *found;
  if (!symbol && mayBeReplaced)
    return &addDefinition(global, library);
  if (!symbol) {
    symbol = &symbols_.emplace_back();
    symbol->name = global.getName().str();
  }
  return byValue_[&global] = symbol;
}

Error LibrarySet::collectReferences(Symbol &symbol, std::vector<const Symbol *> &references) {
  symbol.obstacle.reset();
  for (llvm::GlobalValue *global : globalsUsedBy(*symbol.definition)) {
    if (const auto *function = llvm::dyn_cast<llvm::Function>(global);
        function && function->isIntrinsic()) {
      if (function->getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
        symbol.obstacle = {loadedOf(symbol.library).kindOfMismatch(),
                           compose("calls {0}, which LLVM {1} does not have",
                                   undisguised(function->getName()), LLVM_VERSION_MAJOR)};
      continue;
    }
    Expected<Symbol *> referenced = symbolFor(*global, symbol.library);
    if (!referenced)
      return referenced.takeError();
    references.push_back(*referenced);
  }
  return Error::success();
}

Error LibrarySet::prepare(Symbol &symbol) {
  const Loaded &loaded = loadedOf(symbol.library);
  const FileBeingRead note(install_->pathOf(libraryStem(symbol.library)),
                           loaded.file.contents->getBufferSize());
  auto *function = llvm::dyn_cast<llvm::Function>(symbol.definition);
  if (Error error =
          function ? function->materialize() : loaded.read.module->materializeMetadata()) {
    const std::string cause = llvm::toString(std::move(error));
    if (loaded.kindOfMismatch() == Obstacle::Kind::TooNew)
      return tooNewFor(LLVM_VERSION_MAJOR, loaded.file.summary.llvmMajor, note.file(),
                       compose("{0}, in {1}", cause, symbol.name));
    return damagedLibrary(note.file(), cause);
  }
  if (Error error = collectReferences(symbol, symbol.mentions))
    return error;
  if (!function)
    symbol.uses = symbol.mentions;
  else if (Error error = specialise(symbol, *function))
    return error;
  if (!symbol.obstacle)
    if (std::string problem = whyNotCopyable(*symbol.definition); !problem.empty())
      symbol.obstacle = {Obstacle::Kind::Unreadable, std::move(problem)};
  return Error::success();
}

Error LibrarySet::specialise(Symbol &symbol, llvm::Function &function) {
  const Obstacle::Kind kindOfMismatch = loadedOf(symbol.library).kindOfMismatch();
  const std::optional<std::string> missingFeature = attributes_.missingFeature(function);
  if (function.getSubprogram())
    llvm::stripDebugInfo(function);
  // So far the only obstacle is an unknown intrinsic.
  if (symbol.obstacle)
    replaceNewerIntrinsics(function, settings_);
  symbol.obstacle = verify(function, kindOfMismatch);
  if (symbol.obstacle)
    return Error::success();
  cureKnownFault(function, loadedOf(symbol.library).file.summary.llvmMajor);
  // In this order only the controls are folded, and not the library's tests of the denormal mode.
  foldControls(function, settings_);
  attributes_.applyToLibraryFunction(function);
  llvm::append_range(symbol.blockOrder,
                     llvm::ReversePostOrderTraversal<llvm::Function *>(&function));
  if (Error error = collectReferences(symbol, symbol.uses))
    return error;
  // A cure may call what the file does not.
  for (const Symbol *used : symbol.uses)
    if (!llvm::is_contained(symbol.mentions, used))
      symbol.mentions.push_back(used);
  for (const llvm::Instruction &instruction : llvm::instructions(function))
    if (const StringRef gap =
            missingInstruction(settings_.target.processor, settings_.waveSize, instruction);
        !gap.empty())
      symbol.obstacle = {Obstacle::Kind::ChipLacks, compose("needs an instruction for {0}", gap)};
  if (missingFeature)
    symbol.obstacle = {Obstacle::Kind::ChipLacks,
                       compose("needs the feature {0}", *missingFeature)};
  return Error::success();
}

Expected<const Symbol *> LibrarySet::lookUpAndPrepare(StringRef name) {
  Expected<Symbol *> found = lookUp(name);
  if (!found)
    return found.takeError();
  while (!unprepared_.empty()) {
    Symbol *next = unprepared_.back();
    unprepared_.pop_back();
    if (Error error = prepare(*next)) {
      failure_ = takeDiagnostic(std::move(error));
      return fail(*failure_);
    }
  }
  return *found;
}

Expected<const Symbol *> LibrarySet::find(StringRef name) {
  {
    const std::shared_lock lock(mutex_);
    if (const Symbol *known = failure_ ? nullptr : byName_.lookup(name))
      return known;
  }
  return update<const Symbol *>([&] { return lookUpAndPrepare(name); });
}

Expected<std::vector<std::string>> LibrarySet::exportsOf(Library library) {
  Expected<llvm::Module *> module = update<llvm::Module *>([&] { return moduleOf(library, ""); });
  if (!module)
    return module.takeError();
  const auto lock = lockForReading();
  std::vector<std::string> names;
  if (*module)
    for (const llvm::GlobalValue &global : (*module)->global_values())
      if (loadedOf(library).exports(global) && !global.hasAppendingLinkage())
        names.push_back(global.getName().str());
  return names;
}

} // namespace bcresolve
