// The floating-point formats that the host lacks, and the bits of those that it has.
#pragma once

#include <llvm/ADT/bit.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace bcresolve::emulator {

using llvm::bit_cast;

/// Exact, and a signalling NaN stays one.
inline double fromHalf(uint16_t bits) {
  const uint64_t sign = uint64_t{bits} >> 15 << 63, exponent = bits >> 10 & 31,
                 fraction = bits & 1023;
  if (exponent == 0)
    return bit_cast<double>(sign | bit_cast<uint64_t>(static_cast<double>(fraction) * 0x1p-24));
  return bit_cast<double>(sign | (exponent == 31 ? 2047 : exponent + 1008) << 52 | fraction << 42);
}

/// Rounds once, in the host's current direction.
inline uint16_t toHalf(double value) {
  const auto bits = bit_cast<uint64_t>(value);
  const auto sign = static_cast<uint16_t>(bits >> 63 << 15);
  constexpr uint16_t infinity = 0x7C00;
  const int exponent = static_cast<int>(bits >> 52 & 2047) - 1023;
  if (exponent == 1024)
    return sign | infinity | (std::isnan(value) ? 512 | (bits >> 42 & 1023) : 0);
  // Whether what is too large becomes infinite depends on the direction, as it does just below.
  if (exponent > 15)
    value = std::copysign(65535.0, value);
  // Adding a number whose last place is the result's leaves the rounding to the hardware.
  const int kept = std::clamp(exponent, -14, 15);
  const double shifter = std::copysign(bit_cast<double>(uint64_t{1023 + 42U + kept} << 52), value);
  const uint64_t steps = bit_cast<uint64_t>(value + shifter) - bit_cast<uint64_t>(shifter);
  return sign | static_cast<uint16_t>(((kept + 14) << 10) + steps);
}

inline uint16_t toHalfTowardsZero(double value) {
  const uint16_t rounded = toHalf(value);
  return rounded - (std::abs(fromHalf(rounded)) > std::abs(value));
}

inline float fromBfloat(uint16_t bits) {
  return bit_cast<float>(uint32_t{bits} << 16);
}

/// To the nearest, and to even.
inline uint16_t toBfloat(float value) {
  const auto bits = bit_cast<uint32_t>(value);
  return std::isnan(value) ? bits >> 16 | 64 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

/// The 8-bit formats: fp8 has four bits of exponent, and bf8 five. gfx942 has its own kind of each.
struct ByteFloat {
  bool isBf8;
  bool isOfGfx942;

  float decode(uint8_t bits) const;
  uint8_t encode(float value) const;
};

/// The field as it is stored.
inline int exponentOf(float value) {
  return static_cast<int>(bit_cast<uint32_t>(value) >> 23 & 255);
}
inline int exponentOf(double value) {
  return static_cast<int>(bit_cast<uint64_t>(value) >> 52 & 2047);
}

inline bool isSignalling(float value) {
  return std::isnan(value) && !(bit_cast<uint32_t>(value) >> 22 & 1);
}
inline bool isSignalling(double value) {
  return std::isnan(value) && !(bit_cast<uint64_t>(value) >> 51 & 1);
}

/// The one that is a number, if only one is. -0 is less than 0.
template <typename Float> Float minNumber(Float a, Float b) {
  if (std::isnan(a) || std::isnan(b))
    return !std::isnan(b) ? b : !std::isnan(a) ? a : a + b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}
template <typename Float> Float maxNumber(Float a, Float b) {
  return -minNumber(-a, -b);
}

template <typename Integer, typename Wide> Integer saturated(Wide value) {
  return static_cast<Integer>(std::clamp<Wide>(value, std::numeric_limits<Integer>::min(),
                                               std::numeric_limits<Integer>::max()));
}

/// Towards zero, with 0 for a NaN.
template <typename Integer> Integer truncated(double value) {
  return std::isnan(value) ? 0 : saturated<Integer>(value);
}

} // namespace bcresolve::emulator
