#include "emulator/instructions/two_over_pi.h"

#include <llvm/ADT/APInt.h>

#include <algorithm>

namespace bcresolve::emulator {
namespace {

constexpr unsigned tableBits = 1201;
/// The extra bits absorb the truncation of the series' terms.
constexpr unsigned fractionBits = tableBits + 64;
/// Room for the dividend of a fixed-point division.
constexpr unsigned workingBits = 2 * fractionBits + 2;

/// atan(1/n) in fixed point, by its Taylor series.
llvm::APInt arctanOfReciprocal(uint64_t n) {
  llvm::APInt sum(workingBits, 0);
  llvm::APInt power = llvm::APInt::getOneBitSet(workingBits, fractionBits).udiv(n);
  for (uint64_t k = 0; !power.isZero(); ++k, power = power.udiv(n * n)) {
    const llvm::APInt term = power.udiv(2 * k + 1);
    sum += k % 2 == 0 ? term : -term;
  }
  return sum;
}

llvm::APInt computeTable() {
  // Machin's formula.
  const llvm::APInt pi = 16 * arctanOfReciprocal(5) - 4 * arctanOfReciprocal(239);
  return llvm::APInt::getOneBitSet(workingBits, 1 + fractionBits + tableBits)
      .udiv(pi)
      .trunc(tableBits);
}

} // namespace

uint64_t twoOverPiSegment(unsigned skippedBits) {
  static const llvm::APInt table = computeTable();
  return table.shl(std::min(skippedBits, tableBits))
      .extractBitsAsZExtValue(twoOverPiSegmentBits, tableBits - twoOverPiSegmentBits);
}

} // namespace bcresolve::emulator
