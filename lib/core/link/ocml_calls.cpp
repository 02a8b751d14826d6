#include "link/ocml_calls.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

using llvm::Type;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

constexpr unsigned privateAddressSpace = 5;

Type *realType(Precision precision, llvm::LLVMContext &context) {
  return precision == Precision::Half     ? Type::getHalfTy(context)
         : precision == Precision::Single ? Type::getFloatTy(context)
                                          : Type::getDoubleTy(context);
}

bool hasSecondResult(const MathsFunction &function) {
  return llvm::toLower(function.shape.back()) != function.shape.back();
}

/// The letters of the parameters that are not results.
StringRef inputsOf(const MathsFunction &function) {
  return function.shape.drop_front().drop_back(hasSecondResult(function) ? 1 : 0);
}

/// ocml takes 32 bits. A wider exponent can be clamped where every result beyond that is the same,
/// which is not so for the powers of a double near 1.
bool isIntegerFor(const MathsFunction &function, const Type *type, const Type *real) {
  return type->isIntOrIntVectorTy() &&
         (type->getScalarSizeInBits() <= 32 || function.name == "ldexp" ||
          !real->getScalarType()->isDoubleTy());
}

/// 0 for a scalar.
unsigned lanesOf(const Type *type) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 0;
}

/// A complex number in one value: two reals, or the two words in which clang passes two floats.
bool isPairOf(const Type *type, const Type *real) {
  const auto isPart = [&](const Type *part) {
    return part == real || (type->isArrayTy() && real->isFloatTy() && part->isIntegerTy(32));
  };
  const uint64_t count = type->isStructTy()  ? type->getStructNumElements()
                         : type->isArrayTy() ? type->getArrayNumElements()
                                             : lanesOf(type);
  return count == 2 && llvm::all_of(type->subtypes(), isPart);
}

Value *convert(Builder &builder, Value *value, Type *type) {
  if (!type->isIntegerTy())
    return builder.CreateFPCast(value, type);
  if (!value->getType()->isIntegerTy())
    return builder.CreateFPToSI(value, type);
  const unsigned from = value->getType()->getIntegerBitWidth();
  const unsigned to = type->getIntegerBitWidth();
  if (from > to) {
    value = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::smin, value,
        builder.getInt(llvm::APInt::getSignedMaxValue(to).sext(from)));
    value = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::smax, value,
        builder.getInt(llvm::APInt::getSignedMinValue(to).sext(from)));
  }
  return builder.CreateSExtOrTrunc(value, type);
}

Value *convertInput(Builder &builder, const MathsFunction &function, Value *input, Type *type) {
  Value *converted = convert(builder, input, type);
  if (function.name != "powi" || !type->isIntegerTy() ||
      input->getType()->getIntegerBitWidth() <= type->getIntegerBitWidth())
    return converted;
  // A clamped exponent must stay odd or even, which gives a negative number's power its sign.
  return builder.CreateOr(builder.CreateAnd(converted, ~uint32_t{1}),
                          builder.CreateAnd(builder.CreateTrunc(input, type), 1));
}

/// The result, and the second one if there is one.
std::pair<Value *, Value *> callOcml(Builder &builder, const MathsFunction &function,
                                     llvm::FunctionCallee callee,
                                     llvm::SmallVectorImpl<Value *> &inputs) {
  const auto call = [&] {
    llvm::CallInst *result = builder.CreateCall(callee, inputs);
    // Inlining would make ocml's arithmetic constrained, and the back end has little of that.
    if (builder.getIsFPConstrained())
      result->setIsNoInline();
    return result;
  };
  if (!hasSecondResult(function))
    return {call(), nullptr};
  Type *type = function.shape.back() == 'I' ? builder.getInt32Ty() : inputs.front()->getType();
  llvm::BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value *slot =
      Builder(&entry, entry.begin())
          .Insert(new llvm::AllocaInst(type, privateAddressSpace, nullptr, llvm::Align(8)));
  inputs.push_back(slot);
  Value *first = call();
  return {first, builder.CreateAlignedLoad(type, slot, llvm::Align(8))};
}

Value *complexArgument(Builder &builder, const llvm::CallInst &call, Type *complex) {
  Value *result = llvm::PoisonValue::get(complex);
  Value *first = call.getArgOperand(0);
  for (const unsigned index : {0U, 1U}) {
    Value *part = call.arg_size() == 2             ? call.getArgOperand(index)
                  : first->getType()->isVectorTy() ? builder.CreateExtractElement(first, index)
                                                   : builder.CreateExtractValue(first, index);
    result = builder.CreateInsertElement(
        result, builder.CreateBitCast(part, complex->getScalarType()), index);
  }
  return result;
}

Value *complexResult(Builder &builder, Value *complex, Type *type) {
  if (type->isVectorTy())
    return complex;
  Value *result = llvm::PoisonValue::get(type);
  for (const unsigned index : {0U, 1U})
    result = builder.CreateInsertValue(
        result,
        builder.CreateBitCast(builder.CreateExtractElement(complex, index),
                              type->getContainedType(0)),
        index);
  return result;
}

} // namespace

std::optional<Precision> precisionOf(const Type &type) {
  const Type *scalar = lanesOf(&type) != 0 ? type.getScalarType() : &type;
  if (scalar->isHalfTy())
    return Precision::Half;
  if (scalar->isFloatTy() || scalar->isBFloatTy())
    return Precision::Single;
  return scalar->isDoubleTy() ? std::optional(Precision::Double) : std::nullopt;
}

llvm::FunctionType *ocmlType(const MathsFunction &function, Precision precision,
                             llvm::LLVMContext &context) {
  Type *real = realType(precision, context);
  const auto typeOf = [&](char letter) -> Type * {
    if (letter == 'c')
      return llvm::FixedVectorType::get(real, 2);
    if (letter == 's')
      return Type::getIntNTy(context, real->getScalarSizeInBits());
    return letter == 'i' ? Type::getInt32Ty(context) : real;
  };
  llvm::SmallVector<Type *, 3> parameters;
  for (const char letter : inputsOf(function))
    parameters.push_back(typeOf(letter));
  if (hasSecondResult(function))
    parameters.push_back(llvm::PointerType::get(context, privateAddressSpace));
  return llvm::FunctionType::get(typeOf(function.shape.front()), parameters, false);
}

bool isIntrinsicType(const MathsFunction &function, const llvm::FunctionType &type) {
  const StringRef inputs = inputsOf(function);
  const ArrayRef<Type *> values =
      type.params().take_until([](const Type *each) { return each->isMetadataTy(); });
  if (inputs.front() != 'r' || values.size() != inputs.size() ||
      !precisionOf(*type.getParamType(0)))
    return false;
  const Type *real = type.getParamType(0);
  const auto matches = [&](char letter, const Type *given) {
    return llvm::toLower(letter) == 'r'
               ? given == real
               : given->isIntOrIntVectorTy() && lanesOf(given) == lanesOf(real);
  };
  for (unsigned index = 0; index < inputs.size(); ++index) {
    const Type *given = type.getParamType(index);
    // powi has one exponent for all lanes.
    if (inputs[index] == 'r' ? given != real
                             : !isIntegerFor(function, given, real) ||
                                   !(given->isIntegerTy() || matches(inputs[index], given)))
      return false;
  }
  const Type *result = type.getReturnType();
  if (!hasSecondResult(function))
    return matches(function.shape.front(), result);
  return result->isStructTy() && result->getStructNumElements() == 2 &&
         result->getStructElementType(0) == real &&
         matches(function.shape.back(), result->getStructElementType(1));
}

bool isLibmType(LibmName name, const llvm::FunctionType &type) {
  const Type *real = realType(name.precision, type.getContext());
  const auto matches = [&](char letter, const Type *given) {
    switch (letter) {
    case 'r':
      return given == real;
    case 'i':
      return given->isIntegerTy(32);
    case 'l':
      return given->isIntegerTy(32) || given->isIntegerTy(64);
    case 'c':
      return isPairOf(given, real);
    default:
      return given->isPointerTy();
    }
  };
  const StringRef shape = name.function->shape;
  const bool returnsByPointer = shape.front() == 'R';
  std::string parameters = shape.drop_front().str() + (returnsByPointer ? "R" : "");
  if (parameters == "c" && type.getNumParams() == 2)
    parameters = "rr";
  return !type.isVarArg() &&
         (returnsByPointer ? type.getReturnType()->isVoidTy()
                           : matches(shape.front(), type.getReturnType())) &&
         std::equal(parameters.begin(), parameters.end(), type.param_begin(), type.param_end(),
                    matches);
}

Value *emitForIntrinsic(Builder &builder, const MathsFunction &function,
                        llvm::FunctionCallee callee, llvm::Instruction &original) {
  Type *type = original.getType();
  llvm::SmallVector<Value *, 2> results;
  for (Type *part : type->isStructTy() ? type->subtypes() : ArrayRef<Type *>(type))
    results.push_back(llvm::PoisonValue::get(part));
  const unsigned lanes = lanesOf(results.front()->getType());
  for (unsigned lane = 0; lane < std::max(lanes, 1U); ++lane) {
    llvm::SmallVector<Value *, 3> inputs;
    for (unsigned index = 0; index < inputsOf(function).size(); ++index) {
      Value *input = original.getOperand(index);
      if (input->getType()->isVectorTy())
        input = builder.CreateExtractElement(input, lane);
      inputs.push_back(
          convertInput(builder, function, input, callee.getFunctionType()->getParamType(index)));
    }
    const auto [first, second] = callOcml(builder, function, callee, inputs);
    for (Value *&result : results) {
      Value *scalar = convert(builder, &result == results.begin() ? first : second,
                              result->getType()->getScalarType());
      result = lanes == 0 ? scalar : builder.CreateInsertElement(result, scalar, lane);
    }
  }
  if (!type->isStructTy())
    return results.front();
  return builder.CreateInsertValue(
      builder.CreateInsertValue(llvm::PoisonValue::get(type), results[0], 0), results[1], 1);
}

Value *emitForLibm(Builder &builder, const MathsFunction &function, llvm::FunctionCallee callee,
                   llvm::CallInst &original) {
  llvm::SmallVector<Value *, 3> inputs;
  for (const char letter : inputsOf(function)) {
    Type *type = callee.getFunctionType()->getParamType(inputs.size());
    inputs.push_back(letter == 'c' ? complexArgument(builder, original, type)
                     : letter == 's'
                         ? llvm::Constant::getNullValue(type)
                         : convert(builder, original.getArgOperand(inputs.size()), type));
  }
  const auto [first, second] = callOcml(builder, function, callee, inputs);
  const auto store = [&](Value *value, unsigned argument) {
    if (value->getType()->isFloatingPointTy())
      value = convert(builder, value, original.getArgOperand(0)->getType());
    builder.CreateAlignedStore(value, original.getArgOperand(argument),
                               llvm::Align(value->getType()->getScalarSizeInBits() / 8));
  };
  if (second)
    store(second, original.arg_size() - 1);
  switch (function.shape.front()) {
  case 'R':
    store(first, 1);
    return nullptr;
  case 'c':
    return complexResult(builder, first, original.getType());
  default:
    return convert(builder, first, original.getType());
  }
}

} // namespace bcresolve
