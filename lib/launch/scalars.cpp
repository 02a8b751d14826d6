#include "launch/scalars.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

using llvm::APFloat;
using llvm::APSInt;

enum class ScalarKind { Unknown, Signed, Unsigned, Bool, Ieee, Bfloat, Vector };

/// Takes OpenCL's names, the demangler's and LLVM's.
ScalarKind scalarKindOf(StringRef type) {
  if (isOneOf(type, {"float", "double", "half", "_Float16", "__half"}))
    return ScalarKind::Ieee;
  if (isOneOf(type, {"bfloat", "__bf16", "std::bfloat16_t", "__hip_bfloat16", "hip_bfloat16"}))
    return ScalarKind::Bfloat;
  if (type == "bool")
    return ScalarKind::Bool;
  if (isOneOf(type, {"char", "signed char", "short", "int", "long", "long long"}))
    return ScalarKind::Signed;
  if (startsWith(type, "unsigned ") || isOneOf(type, {"uchar", "ushort", "uint", "ulong"}))
    return type.contains("vector") ? ScalarKind::Vector : ScalarKind::Unsigned;
  const StringRef element = type.rtrim("0123456789");
  if (type.contains("vector") || (element != type && scalarKindOf(element) != ScalarKind::Unknown))
    return ScalarKind::Vector;
  return ScalarKind::Unknown;
}

std::string bytesOf(const llvm::APInt &bits) {
  const uint64_t word = bits.getZExtValue();
  return {reinterpret_cast<const char *>(&word), bits.getBitWidth() / 8};
}

Error badScalar(std::string message, std::string fix) {
  return fail(BCR_ERROR_INVALID_ARGUMENT, std::move(message), std::move(fix));
}

Expected<std::string> encodeInteger(const APSInt &number, unsigned bits, ScalarKind kind,
                                    StringRef name) {
  const bool isSigned = kind == ScalarKind::Signed;
  const APSInt least = APSInt::getMinValue(bits, !isSigned && kind != ScalarKind::Unknown);
  const APSInt most =
      kind == ScalarKind::Bool ? APSInt::get(1) : APSInt::getMaxValue(bits, !isSigned);
  if (APSInt::compareValues(number, least) < 0 || APSInt::compareValues(number, most) > 0)
    return badScalar(compose("{0} cannot hold {1}", name, number),
                     compose("pass a number from {0} to {1}", least, most));
  return bytesOf(number.extOrTrunc(bits));
}

Expected<std::string> encodeFloat(const LaunchArgument &given, unsigned bits, ScalarKind kind,
                                  StringRef name) {
  const llvm::fltSemantics &format = kind == ScalarKind::Bfloat ? APFloat::BFloat()
                                     : bits == 16               ? APFloat::IEEEhalf()
                                     : bits == 32               ? APFloat::IEEEsingle()
                                                                : APFloat::IEEEdouble();
  const auto *integer = std::get_if<APSInt>(&given);
  APFloat number = integer ? APFloat(format) : APFloat(std::get<double>(given));
  bool losesDigits = false;
  const APFloat::opStatus status =
      integer ? number.convertFromAPInt(*integer, integer->isSigned(), APFloat::rmNearestTiesToEven)
              : number.convert(format, APFloat::rmNearestTiesToEven, &losesDigits);
  if (status & APFloat::opOverflow)
    return badScalar(compose("the number for {0} is too large for {1} bits", name, bits),
                     "pass a smaller one, or infinity");
  return bytesOf(number.bitcastToAPInt());
}

} // namespace

Expected<std::string> encodeScalar(const LaunchArgument &given, uint64_t size, StringRef type,
                                   StringRef name) {
  const std::string passBytes = compose("pass a value of exactly {0} bytes", size);
  if (const auto *bytes = std::get_if<std::string>(&given)) {
    if (bytes->size() == size)
      return *bytes;
    return badScalar(compose("{0} has {1} bytes, and was given {2}", name, size, bytes->size()),
                     passBytes);
  }
  const ScalarKind kind = scalarKindOf(type);
  if (kind == ScalarKind::Vector || size > 8 || !llvm::isPowerOf2_64(size))
    return badScalar(compose("{0} is a structure or a vector, and was given a number", name),
                     passBytes);
  const unsigned bits = size * 8;
  if (kind == ScalarKind::Ieee || kind == ScalarKind::Bfloat)
    if (bits >= 16)
      return encodeFloat(given, bits, kind, name);
  if (const auto *integer = std::get_if<APSInt>(&given))
    return encodeInteger(*integer, bits, kind, name);
  if (kind != ScalarKind::Unknown)
    return badScalar(compose("{0} is an integer, and was given a floating-point number", name),
                     "pass an integer");
  if (bits < 32)
    return badScalar(
        compose("{0} has {1} bits, and the code object does not say in which format", name, bits),
        passBytes);
  return encodeFloat(given, bits, kind, name);
}

} // namespace bcresolve
