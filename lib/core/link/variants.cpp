#include "link/variants.h"

#include "libraries/fold_controls.h"
#include "libraries/library_set.h"
#include "link/dead_code.h"
#include "link/exports.h"
#include "link/function_words.h"
#include "support/options.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace bcresolve {
namespace {

using llvm::Function;

constexpr llvm::StringLiteral variantKey = "bcresolve-variant";

const Function *directCallee(const llvm::Use &use) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return call && call->isCallee(&use) ? llvm::dyn_cast<Function>(use->stripPointerCastsAndAliases())
                                      : nullptr;
}

class VariantFinder {
public:
  VariantFinder(const llvm::Module &module, const Settings &defaults)
      : module_(module), defaults_(defaults), words_(module) {}

  /// The usual case, which needs no look at the code.
  std::optional<FunctionChoices> findOnlyVariant() {
    const auto first = llvm::find_if(module_, [](const Function &function) {
      return !function.isDeclaration() && isKernel(function);
    });
    std::optional<FunctionChoices> only;
    if (first != module_.end())
      only = choicesFor(words_.read(*first), nullptr);
    for (const Function &function : module_) {
      if (function.isDeclaration())
        continue;
      const bool follows = first != module_.end() && !isKernel(function);
      const FunctionChoices own = choicesFor(words_.read(function), follows ? &*only : nullptr);
      if (!own.isSameAs(only.value_or(own)))
        return std::nullopt;
      only = own;
    }
    return only.value_or(choicesFor(words_.silence(), nullptr));
  }

  void followCalls() {
    for (const Function &function : module_)
      if (!function.isDeclaration() && isKernel(function))
        enter(function, nullptr);
    // What nothing here calls is taken to be for this module's kernels, if they are alike.
    std::optional<FunctionChoices> kernels;
    if (llvm::all_of(uses,
                     [&](const auto &each) {
                       return !isKernel(*each.first) || each.second.variants.front() == 0;
                     }) &&
        !variants.empty())
      kernels = variants.front();
    for (const bool mayHaveCallers : {false, true})
      for (const Function &function : module_)
        if (!function.isDeclaration() && !uses.count(&function) &&
            (mayHaveCallers || isOnlyListedAsUsed(function)))
          enter(function, kernels ? &*kernels : nullptr);
  }

  unsigned variantWhenCalled(const Function &callee, unsigned caller) {
    const FunctionChoices choices = variants[caller];
    return indexOf(choicesFor(words_.read(callee), &choices));
  }

  struct Uses {
    llvm::SmallVector<unsigned, 1> variants;
    /// The variant that a pointer to it must lead to.
    std::optional<unsigned> throughPointer;
  };

  std::vector<FunctionChoices> variants;
  llvm::MapVector<const Function *, Uses> uses;
  std::optional<Diagnostic> conflict;

private:
  FunctionChoices choicesFor(const FunctionWords &words, const FunctionChoices *caller) const {
    FunctionChoices choices = caller ? *caller : defaults_;
    if (!caller && words.isByClang && defaults_.isDazByDefault)
      choices.daz = false;
    choices.waveSize = words.waveSize.value_or(choices.waveSize);
    choices.daz = words.daz.value_or(choices.daz);
    choices.flushesAllTypes = words.flushesAllTypes.value_or(choices.flushesAllTypes);
    choices.ieeeModeOff = words.ieeeModeOff.value_or(choices.ieeeModeOff);
    choices.dx10ClampOff = words.dx10ClampOff.value_or(choices.dx10ClampOff);
    choices.finiteOnly = words.finiteOnly.value_or(defaults_.finiteOnly);
    choices.unsafeMath = words.unsafeMath.value_or(defaults_.unsafeMath);
    choices.correctlyRoundedSqrt =
        words.correctlyRoundedSqrt.value_or(defaults_.correctlyRoundedSqrt);
    return choices;
  }

  unsigned indexOf(const FunctionChoices &choices) {
    const auto found = llvm::find_if(variants, [&](auto &each) { return each.isSameAs(choices); });
    const auto index = static_cast<unsigned>(found - variants.begin());
    if (found == variants.end())
      variants.push_back(choices);
    return index;
  }

  void add(const Function &function, unsigned variant) {
    llvm::SmallVector<unsigned, 1> &known = uses[&function].variants;
    if (llvm::is_contained(known, variant))
      return;
    known.push_back(variant);
    pending_.emplace_back(&function, variant);
  }

  void enter(const Function &root, const FunctionChoices *caller) {
    add(root, indexOf(choicesFor(words_.read(root), caller)));
    while (!pending_.empty()) {
      const auto [function, variant] = pending_.pop_back_val();
      for (const llvm::Instruction &instruction : llvm::instructions(*function))
        for (const llvm::Use &use : instruction.operands())
          if (const Function *callee = directCallee(use))
            addCall(*function, variant, *callee, /*isDirect=*/true);
          else if (const auto *constant = llvm::dyn_cast<llvm::Constant>(use))
            addPointersIn(*constant, *function, variant);
    }
  }

  /// Whoever can get a function's address may call it.
  void addPointersIn(const llvm::Constant &first, const Function &user, unsigned variant) {
    llvm::SmallVector<const llvm::Value *, 8> values = {&first};
    while (!values.empty()) {
      const llvm::Value *value = values.pop_back_val();
      if (const auto *function = llvm::dyn_cast<Function>(value))
        addCall(user, variant, *function, /*isDirect=*/false);
      else if (const auto *constant = llvm::dyn_cast<llvm::Constant>(value))
        if (constant->getNumOperands() > 0 && seenConstants_.insert({constant, variant}).second)
          llvm::append_range(values, constant->operand_values());
    }
  }

  void addCall(const Function &caller, unsigned from, const Function &callee, bool isDirect) {
    if (callee.isDeclaration() || isKernel(callee))
      return;
    const unsigned to = variantWhenCalled(callee, from);
    add(callee, to);
    checkRunTogether(caller, variants[from], callee, variants[to]);
    if (isDirect)
      return;
    std::optional<unsigned> &pointed = uses[&callee].throughPointer;
    if (pointed && variants[*pointed].waveSize != variants[to].waveSize)
      checkRunTogether(caller, variants[from], callee, variants[*pointed]);
    // Code that allows for denormals is right without them too.
    if (!pointed || !variants[to].daz)
      pointed = to;
  }

  void checkRunTogether(const Function &caller, const FunctionChoices &calling,
                        const Function &callee, const FunctionChoices &called) {
    // Old libraries fix the mode of some of their functions, and suit either.
    const bool isLibraryCode = !callee.hasName() || homeLibrary(callee.getName());
    const bool differInWave = calling.waveSize != called.waveSize;
    if (conflict || (!differInWave && (calling.daz == called.daz || isLibraryCode)) ||
        !isLive(caller, Scope::Part))
      return;
    const auto describe = [&](const Function &function, const FunctionChoices &choices) {
      const llvm::MDNode *input = function.getMetadata(inputNameKey);
      const auto *file = input && input->getNumOperands() == 1
                             ? llvm::dyn_cast_or_null<llvm::MDString>(input->getOperand(0).get())
                             : nullptr;
      return compose("function {0} of {1} ({2})", quote(function.getName()),
                     file ? file->getString() : StringRef(module_.getModuleIdentifier()),
                     differInWave  ? std::to_string(choices.waveSize)
                     : choices.daz ? "on"
                                   : "off");
    };
    conflict = Diagnostic{
        BCR_ERROR_CONFLICT,
        compose("{0} has a call between functions that differ in the {1}",
                module_.getModuleIdentifier(),
                differInWave ? "wave size" : "flushing of denormals"),
        compose("build both with the same setting; {0} sets it for those that do not say",
                differInWave ? optionName(&Options::waveSize) : optionName(&Options::daz)),
        {{"caller", describe(caller, calling)}, {"callee", describe(callee, called)}}};
  }

  const llvm::Module &module_;
  const Settings &defaults_;
  WordReader words_;
  llvm::SmallVector<std::pair<const Function *, unsigned>, 16> pending_;
  llvm::DenseSet<std::pair<const llvm::Constant *, unsigned>> seenConstants_;
};

} // namespace

Expected<std::vector<FunctionChoices>> findVariants(const llvm::Module &module,
                                                    const Settings &defaults) {
  VariantFinder finder(module, defaults);
  if (const std::optional<FunctionChoices> only = finder.findOnlyVariant())
    return std::vector{*only};
  finder.followCalls();
  if (finder.conflict)
    return fail(std::move(*finder.conflict));
  return std::move(finder.variants);
}

void separateVariants(llvm::Module &module, const Settings &defaults) {
  VariantFinder finder(module, defaults);
  finder.followCalls();
  llvm::MapVector<std::pair<const Function *, unsigned>, Function *> copies;
  for (const auto &[function, uses] : finder.uses)
    for (const unsigned variant : uses.variants) {
      // The finder sees as constant what is ours to change.
      auto *copy = const_cast<Function *>(function);
      if (variant != uses.throughPointer.value_or(uses.variants.front())) {
        llvm::ValueToValueMapTy values;
        copy = llvm::CloneFunction(copy, values);
        copy->setLinkage(llvm::GlobalValue::InternalLinkage);
        copy->setComdat(nullptr);
      }
      copies[{function, variant}] = copy;
    }
  for (const auto &[key, copy] : copies) {
    for (llvm::Instruction &instruction : llvm::instructions(*copy))
      for (llvm::Use &use : instruction.operands())
        if (const Function *callee = directCallee(use); callee && finder.uses.count(callee))
          if (Function *own =
                  copies.lookup({callee, finder.variantWhenCalled(*callee, key.second)});
              own && own != callee)
            use.set(own);
  }
  for (const auto &[key, copy] : copies) {
    copy->addFnAttr(variantKey, std::to_string(key.second));
    foldControls(*copy, defaults.with(finder.variants[key.second]));
  }
}

unsigned variantOf(const Function &function) {
  return parseUnsigned(function.getFnAttribute(variantKey).getValueAsString()).value_or(0);
}

unsigned variantOf(const llvm::Use &use) {
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(use.getUser());
  return instruction ? variantOf(*instruction->getFunction()) : 0;
}

void removeVariantMarks(llvm::Module &module) {
  for (Function &function : module)
    function.removeFnAttr(variantKey);
}

} // namespace bcresolve
