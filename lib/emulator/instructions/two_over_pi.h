// The binary digits of 2/pi that AMD GPUs hold for reducing the arguments of sin and cos.
#pragma once

#include <cstdint>

namespace bcresolve::emulator {

constexpr unsigned twoOverPiSegmentBits = 53;

/// One segment of the fraction, after skipping that many bits. Past bit 1201 all are zero.
uint64_t twoOverPiSegment(unsigned skippedBits);

} // namespace bcresolve::emulator
