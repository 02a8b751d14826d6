#include "worker/link/split.h"

#include "link/exports.h"
#include "protocol/placeholders.h"
#include "worker/link/extract.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace bcresolve::worker {
namespace {

using Globals = std::vector<const llvm::GlobalValue *>;

bool isUsedList(const llvm::Value &value) {
  return isOneOf(value.getName(), {"llvm.used", "llvm.compiler.used"});
}

template <typename Test> bool hasCall(const llvm::Function &function, Test test) {
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call && test(*call);
  });
}

/// A relocation names a symbol, and a directive can define one.
bool mayUseSymbols(const llvm::CallBase &call) {
  const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  if (!assembly)
    return false;
  const StringRef text = assembly->getAsmString();
  for (size_t at = text.find('.'); at != StringRef::npos; at = text.find('.', at + 1))
    if (at == 0 || !llvm::isAlnum(text[at - 1]))
      return true;
  return text.contains('@') || text.contains("s_call") || text.contains("branch");
}

bool isReachedByPointer(const llvm::Function &function) {
  return function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true) ||
         hasCall(function, [](const llvm::CallBase &call) { return call.isIndirectCall(); });
}

/// As an enqueued block's kernel is with its handle.
const llvm::GlobalValue *associatedWith(const llvm::GlobalValue &global) {
  const auto *object = llvm::dyn_cast<llvm::GlobalObject>(&global);
  const llvm::MDNode *node =
      object ? object->getMetadata(llvm::LLVMContext::MD_associated) : nullptr;
  const auto *other =
      node ? llvm::mdconst::dyn_extract_or_null<llvm::Constant>(node->getOperand(0)) : nullptr;
  return other ? llvm::dyn_cast<llvm::GlobalValue>(other->stripPointerCasts()) : nullptr;
}

/// Whether a second one could not be told from the first.
bool mayBeCopied(const llvm::GlobalValue &global) {
  if (const auto *function = llvm::dyn_cast<llvm::Function>(&global))
    return !isKernel(*function) && !function->isInterposable();
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  constexpr uint64_t largestCopiedBytes = 16 << 10;
  return variable && (variable->getAddressSpace() == sharedAddressSpace ||
                      (variable->isConstant() && variable->hasLocalLinkage() &&
                       variable->hasAtLeastLocalUnnamedAddr() &&
                       variable->getDataLayout().getTypeAllocSize(variable->getValueType()) <=
                           largestCopiedBytes));
}

/// What llvm.used and llvm.compiler.used name, in that order.
using UsedLists = std::array<llvm::SmallPtrSet<const llvm::GlobalValue *, 4>, 2>;

UsedLists usedListsOf(const llvm::Module &module) {
  UsedLists lists;
  for (const bool isCompilers : {false, true}) {
    llvm::SmallVector<llvm::GlobalValue *> members;
    llvm::collectUsedGlobalVariables(module, members, isCompilers);
    lists[isCompilers].insert_range(members);
  }
  return lists;
}

/// The functions and variables that mention `global`.
Globals usersOf(const llvm::GlobalValue &global) {
  Globals found;
  llvm::SmallSetVector<const llvm::User *, 8> users(llvm::from_range, global.users());
  for (size_t index = 0; index < users.size(); ++index) {
    const llvm::User *user = users[index];
    if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user))
      found.push_back(instruction->getFunction());
    else if (!llvm::isa<llvm::GlobalValue>(user))
      users.insert_range(user->users());
    else if (!isUsedList(*user))
      found.push_back(llvm::cast<llvm::GlobalValue>(user));
  }
  return found;
}

llvm::SetVector<const llvm::GlobalValue *> whatReachesLds(const llvm::Module &module) {
  llvm::SetVector<const llvm::GlobalValue *> reaching;
  for (const llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == sharedAddressSpace)
      reaching.insert_range(usersOf(variable));
  for (size_t index = 0; index < reaching.size(); ++index)
    reaching.insert_range(usersOf(*reaching[index]));
  return reaching;
}

/// Whether the code object has it even if no kernel uses it.
bool isKept(const llvm::GlobalValue &global, const UsedLists &used) {
  return (!global.isDiscardableIfUnused() && global.getAddressSpace() != sharedAddressSpace) ||
         used[0].contains(&global) || used[1].contains(&global);
}

/// The globals that must be defined once, in classes that must share a part.
class Ties {
public:
  Ties(const llvm::Module &module, const UsedLists &used) {
    const llvm::GlobalValue *firstByPointer = nullptr, *firstInSection = nullptr;
    for (const llvm::GlobalValue &global : module.global_values()) {
      if (global.isDeclarationForLinker() || isUsedList(global))
        continue;
      const auto *function = llvm::dyn_cast<llvm::Function>(&global);
      if (function && isReachedByPointer(*function))
        tie(&global, firstByPointer = firstByPointer ? firstByPointer : &global);
      // Code may go by their order there.
      if (global.hasSection())
        tie(&global, firstInSection = firstInSection ? firstInSection : &global);
      if (const llvm::GlobalValue *other = associatedWith(global)) {
        tie(&global, &global);
        tie(other, &global);
      }
      if (!mayBeCopied(global))
        tie(&global, &global);
    }
    // Only a kernel that calls it can give such a function's LDS a place.
    for (const llvm::GlobalValue *global : whatReachesLds(module))
      if (isKept(*global, used))
        tie(global, global);
    // The list grows meanwhile.
    for (size_t index = 0; index < tied_.size(); ++index) // NOLINT(modernize-loop-convert)
      for (const llvm::GlobalValue *user : usersOf(*tied_[index]))
        tie(user, tied_[index]);
  }

  /// Null for one that is tied to nothing.
  const llvm::GlobalValue *leaderOf(const llvm::GlobalValue &global) const {
    return tied_.contains(&global) ? classes_.getLeaderValue(&global) : nullptr;
  }

private:
  void tie(const llvm::GlobalValue *first, const llvm::GlobalValue *second) {
    tied_.insert(first);
    classes_.unionSets(second, first);
  }

  llvm::SetVector<const llvm::GlobalValue *> tied_;
  llvm::EquivalenceClasses<const llvm::GlobalValue *> classes_;
};

/// One for each class with a kernel, and then one for all else that must be there.
std::vector<Globals> rootsOfParts(const llvm::Module &module, const UsedLists &used) {
  const Ties ties(module, used);
  llvm::MapVector<const llvm::GlobalValue *, Globals> classes;
  for (const llvm::Function &function : module)
    if (isKernel(function) && !function.isDeclarationForLinker())
      classes.try_emplace(ties.leaderOf(function));
  if (classes.size() < 2)
    return {};
  Globals rest;
  for (const llvm::GlobalValue &global : module.global_values()) {
    const llvm::GlobalValue *leader = ties.leaderOf(global);
    if (global.isDeclarationForLinker() || isUsedList(global))
      continue;
    if (leader && classes.contains(leader))
      classes[leader].push_back(&global);
    else if (leader || isKept(global, used))
      rest.push_back(&global);
  }
  std::vector<Globals> parts;
  for (auto &[leader, members] : classes)
    parts.push_back(std::move(members));
  if (!rest.empty())
    parts.push_back(std::move(rest));
  return parts;
}

bool mustStayWhole(const llvm::Module &module) {
  // Each part repeats the units of debug information.
  constexpr ptrdiff_t mostUnits = 8;
  const auto units = module.debug_compile_units();
  // The back end numbers the formats of OpenCL's printf through the module.
  const llvm::Function *printf = module.getFunction("printf");
  return (printf && printf->isDeclaration() && !printf->use_empty()) || !module.ifunc_empty() ||
         std::distance(units.begin(), units.end()) > mostUnits;
}

} // namespace

bool hasHiddenTies(const llvm::Module &module) {
  return !module.getModuleInlineAsm().empty() || module.getModuleFlag("openmp-device") ||
         llvm::any_of(
             module.global_values(),
             [](const auto &each) { return each.getName().contains(placeholderPrefix); }) ||
         llvm::any_of(module, [](const llvm::Function &function) {
           return function.hasFnAttribute(llvm::Attribute::SanitizeAddress) ||
                  hasCall(function, mayUseSymbols);
         });
}

void forEachPart(llvm::Module &module, llvm::function_ref<void(llvm::Module &)> take) {
  const UsedLists used = usedListsOf(module);
  const std::vector<Globals> parts =
      mustStayWhole(module) ? std::vector<Globals>() : rootsOfParts(module, used);
  if (parts.empty())
    take(module);
  for (const Globals &roots : parts) {
    const std::unique_ptr<llvm::Module> part = extract(roots);
    std::array<std::vector<llvm::GlobalValue *>, 2> kept;
    for (const llvm::GlobalValue *root : roots)
      for (const bool isCompilers : {false, true})
        if (used[isCompilers].contains(root))
          kept[isCompilers].push_back(part->getNamedValue(root->getName()));
    llvm::appendToUsed(*part, kept[0]);
    llvm::appendToCompilerUsed(*part, kept[1]);
    take(*part);
  }
}

} // namespace bcresolve::worker
