// The one table of the maths that ocml can supply: for LLVM's intrinsics, and for C's names.
#pragma once

#include "support/text.h"

#include <array>

namespace bcresolve {

enum class Precision { Half, Single, Double };

/// What LLVM's AMDGPU back end makes of one intrinsic, in one precision, by LLVM major.
struct BackEndSupport {
  static constexpr unsigned never = ~0U;
  unsigned compilesFrom = never;
  /// Within OpenCL's limits for every input.
  unsigned accurateFrom = never;
};

using SupportByPrecision = std::array<BackEndSupport, 3>;

struct MathsFunction {
  /// C's name for doubles, and the intrinsic's after "llvm.".
  llvm::StringLiteral name;
  /// The result, then each parameter. r is a real, i an integer and c a complex number; a capital
  /// is a pointer through which one is returned. l is a real that is then converted to an integer,
  /// and s a string that is ignored.
  llvm::StringLiteral shape;
  /// Matters only if LLVM has such an intrinsic.
  SupportByPrecision backEnd = {};
  /// The same for the constrained intrinsic. None where ocml cannot stand in for it: sqrt, rint and
  /// their kin must follow the rounding mode exactly.
  std::optional<SupportByPrecision> constrained = std::nullopt;
  /// Where ocml's name is another.
  llvm::StringLiteral ocmlStem = "";

  /// Such as "__ocml_sin_f32".
  std::string ocmlName(Precision precision) const;
};

/// The form that strict floating point uses, with metadata for the rounding mode and exceptions.
bool isConstrainedIntrinsic(StringRef name);

/// The function that an intrinsic such as "llvm.sin.v4f32" computes; null for any other name, and
/// for a constrained one that ocml cannot stand in for.
const MathsFunction *findMathsIntrinsic(StringRef name);

struct LibmName {
  const MathsFunction *function;
  Precision precision;
};

/// For a name of C's, such as "sinf" or "lgammaf_r".
std::optional<LibmName> findLibmName(StringRef name);

/// What the instruction `frem` computes.
const MathsFunction &remainderInstruction();

} // namespace bcresolve
