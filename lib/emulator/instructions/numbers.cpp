#include "emulator/instructions/numbers.h"

#include <llvm/ADT/APFloat.h>

namespace bcresolve::emulator {
namespace {

const llvm::fltSemantics &semanticsOf(ByteFloat format) {
  if (format.isOfGfx942)
    return format.isBf8 ? llvm::APFloat::Float8E5M2FNUZ() : llvm::APFloat::Float8E4M3FNUZ();
  return format.isBf8 ? llvm::APFloat::Float8E5M2() : llvm::APFloat::Float8E4M3FN();
}

} // namespace

float ByteFloat::decode(uint8_t bits) const {
  return llvm::APFloat(semanticsOf(*this), llvm::APInt(8, bits)).convertToFloat();
}

uint8_t ByteFloat::encode(float value) const {
  llvm::APFloat number(value);
  bool isInexact = false;
  number.convert(semanticsOf(*this), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  return number.bitcastToAPInt().getZExtValue();
}

} // namespace bcresolve::emulator
