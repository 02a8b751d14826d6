#include "libraries/known_faults.h"

#include "libraries/repair.h"

#include <llvm/Support/MathExtras.h>

#include <climits>
#include <cmath>

namespace bcresolve {
namespace {

using llvm::Type;
using llvm::Value;

void keepSign(Repair &repair) {
  repair.changeResult([&](Value *result) { return repair.withSign(result, repair.argument()); });
}

void keepSignOfZero(Repair &repair) {
  repair.changeResult([&](Value *result) {
    return repair.CreateSelect(repair.isZero(result), repair.withSign(result, repair.argument()),
                               result);
  });
}

Value *withPositiveZero(Repair &repair, Value *x) {
  return repair.CreateSelect(repair.isZero(x), repair.number(0), x);
}

void giveOnlyPositiveZero(Repair &repair) {
  repair.changeResult([&](Value *result) { return withPositiveZero(repair, result); });
}

void signZerosOfSineAndCosine(Repair &repair) {
  keepSignOfZero(repair);
  repair.changeSecondResult(repair.argument()->getType(),
                            [&](Value *cosine) { return withPositiveZero(repair, cosine); });
}

void takeOnlyPositiveZero(Repair &repair) {
  repair.passInstead(0, withPositiveZero(repair, repair.argument()));
}

void mirrorNegatives(Repair &repair) {
  repair.passInstead(0, repair.size(repair.argument()));
  repair.changeResult([&](Value *result) {
    return repair.CreateFMul(result, repair.withSign(repair.number(1), repair.argument()));
  });
}

void stepOntoZeroWithSign(Repair &repair) {
  repair.changeResult([&](Value *result) {
    Value *from = repair.argument();
    return repair.CreateSelect(repair.isZero(from), result, repair.withSign(result, from));
  });
}

void giveLargestForInfinity(Repair &repair) {
  repair.changeResult([&](Value *result) {
    Value *isInfinite =
        repair.CreateFCmpOEQ(repair.size(repair.argument()), repair.number(INFINITY));
    return repair.CreateSelect(isInfinite, repair.getInt32(INT32_MAX), result);
  });
}

/// Near 0, log|gamma(-x)| is log(gamma(x)) and twice Euler's constant times x.
void mirrorTinyNegatives(Repair &repair) {
  Value *x = repair.argument(), *isBelow = repair.CreateFCmpOLT(x, repair.number(0));
  Value *isTiny = repair.CreateAnd(isBelow, repair.CreateFCmpOGT(x, repair.number(-0x1p-20)));
  repair.passInstead(0, repair.CreateSelect(isTiny, repair.size(x), x));
  repair.changeResult([&](Value *result) {
    Value *gap = repair.CreateFMul(x, repair.number(2 * llvm::numbers::egamma));
    return repair.CreateSelect(isTiny, repair.CreateFSub(result, gap), result);
  });
  if (repair.argumentCount() == 2)
    repair.changeSecondResult(repair.getInt32Ty(), [&](Value *sign) {
      return repair.CreateSelect(isTiny, repair.getInt32(-1), sign);
    });
}

Value *inNextPrecision(Repair &repair) {
  Type *wide = repair.real()->isHalfTy() ? repair.getFloatTy() : repair.getDoubleTy();
  const bool isPacked = repair.argument()->getType()->isVectorTy();
  Value *result = repair.number(0);
  for (unsigned lane = 0; lane < (isPacked ? 2 : 1); ++lane) {
    llvm::SmallVector<Value *, 4> arguments;
    for (unsigned index = 0; index < repair.argumentCount(); ++index)
      arguments.push_back(
          repair.CreateFPExt(isPacked ? repair.part(lane, index) : repair.argument(index), wide));
    Value *value = repair.CreateFPTrunc(repair.ocml(repair.stem(), arguments), repair.real());
    result = isPacked ? repair.CreateInsertElement(result, value, lane) : value;
  }
  return result;
}

void widen(Repair &repair) {
  repair.returnInstead(nullptr, [&] { return inNextPrecision(repair); });
}

void widenNegatives(Repair &repair) {
  repair.returnInstead(repair.CreateFCmpOLT(repair.argument(), repair.number(0)),
                       [&] { return inNextPrecision(repair); });
}

void preferNumbers(Repair &repair) {
  repair.returnInstead(nullptr, [&] {
    return repair.CreateBinaryIntrinsic(repair.stem() == "fmax" ? llvm::Intrinsic::maxnum
                                                                : llvm::Intrinsic::minnum,
                                        repair.argument(0), repair.argument(1));
  });
}

// Beside a branch point the tiny part's square underflows, and the first term of the series is
// exact.

void expandAcoshAtBranchPoints(Repair &repair) {
  Value *x = repair.part(0), *y = repair.part(1);
  repair.returnInstead(repair.isBesideBranchPoint(x, y), [&] {
    Value *root = repair.ocml("sqrt", repair.size(y)),
          *isRight = repair.CreateFCmpOGT(x, repair.scalar(0));
    return repair.complex(
        root,
        repair.withSign(repair.CreateSelect(isRight, root, repair.scalar(llvm::numbers::pi)), y));
  });
}

void expandAsinhAtBranchPoints(Repair &repair) {
  Value *x = repair.part(0), *y = repair.part(1);
  repair.returnInstead(repair.isBesideBranchPoint(y, x), [&] {
    Value *root = repair.withSign(repair.ocml("sqrt", repair.size(x)), x);
    return repair.complex(root, repair.withSign(repair.scalar(llvm::numbers::pi / 2), y));
  });
}

void expandAtanhAtBranchPoints(Repair &repair) {
  Value *x = repair.part(0), *y = repair.part(1);
  repair.returnInstead(repair.isBesideBranchPoint(x, y), [&] {
    Value *twice =
        repair.CreateFSub(repair.scalar(llvm::numbers::ln2), repair.ocml("log", repair.size(y)));
    Value *real = repair.withSign(repair.CreateFMul(twice, repair.scalar(0.5)), x);
    return repair.complex(real, repair.withSign(repair.scalar(llvm::numbers::pi / 4), y));
  });
}

void takeLogOnImaginaryAxis(Repair &repair) {
  Value *x = repair.part(0), *y = repair.part(1);
  repair.returnInstead(repair.isZero(x), [&] {
    Value *real = repair.ocml("log", repair.size(y));
    return repair.complex(real, repair.ocml("atan2", {y, x}));
  });
}

void scaleTinyOperands(Repair &repair) {
  const bool isSingle = repair.real()->isFloatTy();
  Value *isTiny = repair.getTrue();
  for (unsigned index = 0; index < 4; ++index) {
    Value *size = repair.size(repair.part(index % 2, index / 2));
    isTiny = repair.CreateAnd(repair.CreateFCmpOLT(size, repair.scalar(1)), isTiny);
  }
  Value *factor =
      repair.CreateSelect(isTiny, repair.number(isSingle ? 0x1p48 : 0x1p106), repair.number(1));
  for (const unsigned index : {0U, 1U})
    repair.passInstead(index, repair.CreateFMul(repair.argument(index), factor));
}

// A file names no release, only the LLVM that built it. A row reaches to the last LLVM before that
// of the first release that the sweep found right; a cure leaves a right function right.
constexpr unsigned to2_7 = 14, to5_2 = 18, to7_1 = 23, toNewest = UINT_MAX;

struct KnownFault {
  const char *stem;
  /// The ends of the functions' names.
  const char *types;
  unsigned lastProducer;
  void (*cure)(Repair &);
  unsigned arguments = 1;
  unsigned firstProducer = 0;
};

constexpr const char *halves = "f16 2f16", *wider = "f32 f64", *allTypes = "f16 2f16 f32 f64";

/// The test of each row is the maths sweep, which finds the fault again if the row is taken out.
constexpr KnownFault knownFaults[] = {
    // The wrong zero.
    {"expm1", allTypes, toNewest, keepSign},
    {"log1p", "f64", toNewest, keepSign},
    {"sinh", halves, toNewest, keepSign},
    {"tanh", halves, toNewest, keepSign},
    {"round", allTypes, to2_7, keepSign},
    {"sinpi", allTypes, to7_1, keepSignOfZero},
    {"cospi", allTypes, to7_1, giveOnlyPositiveZero},
    {"sincospi", allTypes, toNewest, signZerosOfSineAndCosine, 2},
    {"nextafter", allTypes, to5_2, stepOntoZeroWithSign, 2},
    // NaN or an infinity, for some arguments or for all.
    {"sin", halves, to5_2, widen},
    {"len3", "f16", to7_1, widen, 3},
    {"len4", "f16", to7_1, widen, 4},
    {"i1", "f64", to7_1, mirrorNegatives},
    {"j1", allTypes, to2_7, mirrorNegatives},
    {"y1", allTypes, to2_7, takeOnlyPositiveZero},
    {"lgamma", wider, to2_7, mirrorTinyNegatives},
    {"lgamma_r", wider, to2_7, mirrorTinyNegatives, 2},
    {"fmax", "2f16", toNewest, preferNumbers, 2, 21},
    {"fmin", "2f16", toNewest, preferNumbers, 2, 21},
    {"cacosh", wider, to7_1, expandAcoshAtBranchPoints},
    {"casinh", wider, to7_1, expandAsinhAtBranchPoints},
    {"clog", wider, to2_7, takeLogOnImaginaryAxis},
    // Another number.
    {"tgamma", "f32", toNewest, widenNegatives},
    {"atan2pi", halves, to5_2, widen, 2},
    {"ilogb", "f64", to2_7, giveLargestForInfinity},
    {"catanh", wider, to7_1, expandAtanhAtBranchPoints},
    {"cdiv", wider, to2_7, scaleTinyOperands, 2},
};

/// A library that is not AMD's may have the name with another type.
bool hasUsualType(const llvm::Function &function, const KnownFault &fault, StringRef suffix) {
  if (function.isDeclaration() || function.arg_size() != fault.arguments)
    return false;
  const StringRef stem = fault.stem;
  llvm::IRBuilder<> types(function.getContext());
  Type *type = endsWith(suffix, "16") ? types.getHalfTy()
               : suffix == "f32"      ? types.getFloatTy()
                                      : types.getDoubleTy();
  if (suffix == "2f16" || (stem.front() == 'c' && stem != "cospi"))
    type = llvm::FixedVectorType::get(type, 2);
  const bool storesSecond = isOneOf(stem, {"sincospi", "lgamma_r"});
  return function.getReturnType() == (stem == "ilogb" ? types.getInt32Ty() : type) &&
         llvm::all_of(function.args(), [&](const llvm::Argument &each) {
           return storesSecond && each.getArgNo() == 1 ? each.getType()->isPointerTy()
                                                       : each.getType() == type;
         });
}

} // namespace

void cureKnownFault(llvm::Function &function, unsigned producer) {
  StringRef name = function.getName();
  if (!name.consume_front("__ocml_"))
    return;
  const auto [stem, suffix] = name.rsplit('_');
  for (const KnownFault &fault : knownFaults)
    if (stem == fault.stem && producer <= fault.lastProducer &&
        (producer == 0 || producer >= fault.firstProducer) &&
        llvm::is_contained(splitAt(fault.types, ' '), suffix) &&
        hasUsualType(function, fault, suffix)) {
      Repair repair(function, stem);
      fault.cure(repair);
    }
}

} // namespace bcresolve
