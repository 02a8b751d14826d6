#include "link/lowering.h"

#include "libraries/library_set.h"
#include "link/c_runtime.h"
#include "link/exports.h"
#include "link/function_words.h"
#include "link/ocml_calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace bcresolve {
namespace {

using llvm::CallInst;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;

/// How one instruction, or every call of one C function, is replaced.
struct Recipe {
  enum class Kind { Intrinsic, Square, Libm, Runtime };
  Kind kind;
  const MathsFunction *maths = nullptr;
  Precision precision = Precision::Single;
  const RuntimeFunction *runtime = nullptr;

  llvm::SmallVector<std::string, 3> callees() const {
    if (kind == Kind::Square)
      return {};
    if (maths)
      return {maths->ocmlName(precision)};
    return {runtime->callees.begin(), runtime->callees.end()};
  }
};

struct Work {
  Lowering summary;
  std::vector<std::pair<const Instruction *, Recipe>> instructions;
  std::vector<std::pair<const Function *, Recipe>> cFunctions;
};

const CallInst *asDirectCall(const llvm::Use &use) {
  const auto *call = dyn_cast<CallInst>(use.getUser());
  return call && call->isCallee(&use) ? call : nullptr;
}

/// The back end multiplies such a power out, with fewer roundings than OpenCL allows.
bool isSmallPower(const MathsFunction &maths, const Instruction &instruction) {
  const auto *exponent =
      maths.name == "powi" ? dyn_cast<llvm::ConstantInt>(instruction.getOperand(1)) : nullptr;
  return exponent && exponent->getValue().ule(4);
}

/// The back end has these operations, but not for a 64-bit exponent, or not for bfloat.
bool hasOddTypes(const MathsFunction &maths, const Instruction &instruction) {
  return maths.name == "ldexp"
             ? instruction.getOperand(1)->getType()->getScalarSizeInBits() > 32
             : (maths.shape == "lr" || maths.name == "fmod") &&
                   instruction.getOperand(0)->getType()->getScalarType()->isBFloatTy();
}

BackEndSupport supportFor(const MathsFunction &maths, const Instruction &instruction,
                          StringRef name, Precision precision) {
  const auto column = static_cast<size_t>(precision);
  if (isConstrainedIntrinsic(name))
    return (*maths.constrained)[column];
  if (isSmallPower(maths, instruction))
    return {0, 0};
  return hasOddTypes(maths, instruction) ? BackEndSupport() : maths.backEnd[column];
}

bool isSquare(const MathsFunction &maths, const Instruction &instruction) {
  return maths.name == "pow" &&
         instruction.getOperand(1) == llvm::ConstantFP::get(instruction.getType(), 2.0);
}

/// The libraries write native_sin and its kin as the bare intrinsic, so in their code that is
/// meant. Once clang has inlined them, all that shows of them is their metadata.
bool mayBeLibraryCode(const MathsFunction &maths, const Function &function) {
  if (homeLibrary(function.getName()))
    return true;
  return maths.shape == "rr" && isWrittenByClang(function) &&
         function.getParent()->getNamedMetadata("opencl.ocl.version");
}

class Finder {
public:
  Finder(const llvm::Module &module, const Settings &settings, const LoweringPolicy &policy)
      : module_(module), settings_(settings), policy_(policy) {}

  Work find() {
    for (const Function &function : module_) {
      if (!function.isDeclaration() || function.use_empty())
        continue;
      if (!function.isIntrinsic()) {
        if (policy_.suppliesCNames)
          addCFunction(function);
      } else if (policy_.lowersIntrinsics) {
        if (const MathsFunction *maths = findMathsIntrinsic(function.getName()))
          addIntrinsic(function, *maths);
      }
    }
    if (policy_.lowersIntrinsics)
      addRemainders();
    work_.summary.changesModule = !work_.instructions.empty() || !work_.cFunctions.empty();
    return std::move(work_);
  }

private:
  void addIntrinsic(const Function &intrinsic, const MathsFunction &maths) {
    if (!isIntrinsicType(maths, *intrinsic.getFunctionType()))
      return;
    bool replacesAll = true;
    for (const llvm::Use &use : intrinsic.uses()) {
      const CallInst *call = asDirectCall(use);
      replacesAll &= call && call->getFunctionType() == intrinsic.getFunctionType() &&
                     addInstruction(*call, maths, intrinsic.getName());
    }
    if (replacesAll)
      work_.summary.replaced.push_back(&intrinsic);
  }

  void addRemainders() {
    for (const Function &function : module_)
      for (const Instruction &instruction : llvm::instructions(function))
        if (instruction.getOpcode() == Instruction::FRem)
          addInstruction(instruction, remainderInstruction(), "frem");
  }

  bool allowsApproximation(const Instruction &instruction) const {
    const auto isOn = [&](StringRef attribute) {
      return instruction.getFunction()->getFnAttribute(attribute).getValueAsString() == "true";
    };
    const auto *operation = dyn_cast<llvm::FPMathOperator>(&instruction);
    return switchOf(*instruction.getFunction(), unsafeMathKey).value_or(settings_.unsafeMath) ||
           isOn("unsafe-fp-math") || isOn("approx-func-fp-math") ||
           (operation && operation->hasApproxFunc());
  }

  /// Before gfx8 there are no f16 instructions, and ocml's f16 functions need some.
  Precision computedIn(const MathsFunction &maths, Precision precision) const {
    constexpr unsigned gfx8 = 8000;
    // The next f32 is not the next f16.
    const bool avoidsHalf =
        settings_.target.processor.isaNumber < gfx8 && maths.name != "nextafter";
    return precision == Precision::Half && avoidsHalf ? Precision::Single : precision;
  }

  /// Whether it will be replaced.
  bool addInstruction(const Instruction &instruction, const MathsFunction &maths, StringRef name) {
    const std::optional<Precision> precision = precisionOf(*instruction.getOperand(0)->getType());
    if (!precision)
      return false;
    const BackEndSupport support = supportFor(maths, instruction, name, *precision);
    if (policy_.llvmMajor >= support.accurateFrom)
      return false;
    const Function &function = *instruction.getFunction();
    const bool compiles = policy_.llvmMajor >= support.compilesFrom;
    if (compiles && (allowsApproximation(instruction) || mayBeLibraryCode(maths, function)))
      return false;
    const Recipe recipe{isSquare(maths, instruction) ? Recipe::Kind::Square
                                                     : Recipe::Kind::Intrinsic,
                        &maths, computedIn(maths, *precision)};
    if (llvm::is_contained(recipe.callees(), function.getName()))
      return false;
    if (!addCallees(recipe, name)) {
      leaveToBackEnd(instruction, name, compiles);
      return false;
    }
    work_.instructions.emplace_back(&instruction, recipe);
    return true;
  }

  void leaveToBackEnd(const Instruction &instruction, StringRef name, bool compiles) {
    const bool isFolded = llvm::all_of(instruction.operand_values(), [](const llvm::Value *value) {
      return llvm::isa<llvm::Constant>(value);
    });
    if (isFolded || !isLive(*instruction.getFunction(), policy_.scope))
      return;
    if (!compiles)
      work_.summary.cannotDoWithout = true;
    else if (!llvm::is_contained(work_.summary.leftInexact, name))
      work_.summary.leftInexact.push_back(name.str());
  }

  std::optional<Recipe> recipeFor(const Function &function) const {
    const StringRef name = function.getName();
    // LLVM has a lowering of its own for OpenCL's printf.
    if (startsWith(name, "__oc") || function.hasExternalWeakLinkage() ||
        (name == "printf" && settings_.language == Language::OpenCl) ||
        llvm::is_contained(policy_.definedElsewhere, name))
      return std::nullopt;
    if (const RuntimeFunction *runtime = findRuntimeFunction(name, policy_.usesSanitizerHeap))
      return Recipe{Recipe::Kind::Runtime, nullptr, Precision::Single, runtime};
    if (const std::optional<LibmName> libm = findLibmName(name))
      return Recipe{Recipe::Kind::Libm, libm->function,
                    computedIn(*libm->function, libm->precision)};
    return std::nullopt;
  }

  static bool canReplace(const llvm::Use &use, const Function &function, const Recipe &recipe) {
    const CallInst *call = asDirectCall(use);
    const llvm::FunctionType &type = *(call ? call->getFunctionType() : function.getFunctionType());
    // A module's own __ocml_sin_f32 that calls sinf would call itself.
    if (call && llvm::is_contained(recipe.callees(), call->getFunction()->getName()))
      return false;
    if (!recipe.runtime)
      return isLibmType(*findLibmName(function.getName()), type);
    return call ? recipe.runtime->acceptsArguments(*call)
                : recipe.runtime->accepts(type) && !type.isVarArg() &&
                      recipe.runtime->shape.back() != '.';
  }

  void addCFunction(const Function &function) {
    const std::optional<Recipe> recipe = recipeFor(function);
    if (!recipe || !llvm::all_of(function.uses(), [&](const llvm::Use &use) {
          return canReplace(use, function, *recipe);
        }))
      return;
    if (!addCallees(*recipe, function.getName())) {
      work_.summary.cannotDoWithout |= isLive(function, policy_.scope);
      return;
    }
    work_.cFunctions.emplace_back(&function, *recipe);
    work_.summary.replaced.push_back(&function);
  }

  /// Whether the recipe can have all that it calls.
  bool addCallees(const Recipe &recipe, StringRef purpose) {
    std::vector<Callee> &callees = work_.summary.callees;
    for (std::string &name : recipe.callees()) {
      if (!policy_.hasLibraries)
        return false;
      if (llvm::none_of(callees, [&](const Callee &callee) { return callee.name == name; }))
        callees.push_back({std::move(name),
                           recipe.maths
                               ? ocmlType(*recipe.maths, recipe.precision, module_.getContext())
                               : nullptr,
                           purpose.str()});
    }
    return true;
  }

  const llvm::Module &module_;
  const Settings &settings_;
  const LoweringPolicy &policy_;
  Work work_;
};

llvm::Value *emit(llvm::IRBuilder<> &builder, Instruction &original, const Recipe &recipe) {
  if (recipe.kind == Recipe::Kind::Runtime)
    return recipe.runtime->emit(builder, llvm::cast<CallInst>(original));
  if (recipe.kind == Recipe::Kind::Square)
    return builder.CreateFMul(original.getOperand(0), original.getOperand(0));
  const llvm::FunctionCallee callee = original.getModule()->getOrInsertFunction(
      recipe.maths->ocmlName(recipe.precision),
      ocmlType(*recipe.maths, recipe.precision, original.getContext()));
  return recipe.kind == Recipe::Kind::Libm
             ? emitForLibm(builder, *recipe.maths, callee, llvm::cast<CallInst>(original))
             : emitForIntrinsic(builder, *recipe.maths, callee, original);
}

void replace(Instruction &original, const Recipe &recipe) {
  llvm::IRBuilder<> builder(&original);
  builder.setIsFPConstrained(original.getFunction()->hasFnAttribute(llvm::Attribute::StrictFP));
  if (llvm::isa<llvm::FPMathOperator>(original))
    builder.setFastMathFlags(original.getFastMathFlags());
  if (llvm::Value *value = emit(builder, original, recipe))
    original.replaceAllUsesWith(value);
  original.eraseFromParent();
}

/// Gives `declaration` a body that calls it, so that a pointer to it has something to point at.
void defineByCallingItself(Function &declaration) {
  declaration.setLinkage(llvm::GlobalValue::InternalLinkage);
  declaration.setAttributes(
      declaration.getAttributes().removeFnAttributes(declaration.getContext()));
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(declaration.getContext(), "", &declaration));
  const llvm::SmallVector<llvm::Value *, 4> arguments(llvm::make_pointer_range(declaration.args()));
  llvm::Value *result = builder.CreateCall(&declaration, arguments);
  if (result->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(result);
}

void replaceCFunction(Function &function, const Recipe &recipe) {
  function.removeDeadConstantUsers();
  if (!llvm::all_of(function.uses(), asDirectCall)) {
    function.clearMetadata();
    defineByCallingItself(function);
  }
  llvm::SmallVector<Instruction *, 8> calls;
  for (llvm::Use &use : function.uses())
    if (asDirectCall(use))
      calls.push_back(llvm::cast<Instruction>(use.getUser()));
  for (Instruction *call : calls)
    replace(*call, recipe);
}

} // namespace

Lowering planLowering(const llvm::Module &module, const Settings &settings,
                      const LoweringPolicy &policy) {
  return Finder(module, settings, policy).find().summary;
}

void lower(llvm::Module &module, const Settings &settings, const LoweringPolicy &policy) {
  const Work work = Finder(module, settings, policy).find();
  // A copy from an earlier link may since have been specialised for its callers.
  for (const Callee &callee : work.summary.callees)
    if (llvm::GlobalValue *own = module.getNamedValue(callee.name); own && own->hasLocalLinkage())
      own->setName(callee.name + ".earlier");
  // The finder sees as constant what is ours to change.
  for (const auto &[instruction, recipe] : work.instructions)
    replace(const_cast<Instruction &>(*instruction), recipe);
  for (const auto &[function, recipe] : work.cFunctions)
    replaceCFunction(const_cast<Function &>(*function), recipe);
  for (const Function *function : work.summary.replaced)
    if (function->use_empty())
      const_cast<Function *>(function)->eraseFromParent();
}

} // namespace bcresolve
