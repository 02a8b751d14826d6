// The vector unit's integer instructions.
#include "emulator/instructions/lane_operations.h"

#include <llvm/Support/MathExtras.h>

namespace bcresolve::emulator {
namespace {

using U16 = uint16_t;
using U32 = uint32_t;
using U64 = uint64_t;
using I16 = int16_t;
using I32 = int32_t;
using I64 = int64_t;

/// What comes in a signed and an unsigned form, for 16 and 32 bits.
template <typename T> void addOrdered(LaneTable &table, const std::string &type) {
  table.add<T, T, T>("v_add_" + type, [](I64 a, I64 b) { return a + b; });
  table.add<T, T, T>("v_sub_" + type, [](I64 a, I64 b) { return a - b; });
  table.add<T, T, T>("v_subrev_" + type, [](I64 a, I64 b) { return b - a; });
  table.add<T, T, T>("v_add_" + type + " clamp", [](I64 a, I64 b) { return saturated<T>(a + b); });
  table.add<T, T, T>("v_sub_" + type + " clamp", [](I64 a, I64 b) { return saturated<T>(a - b); });
  table.add<T, T, T>("v_subrev_" + type + " clamp",
                     [](I64 a, I64 b) { return saturated<T>(b - a); });
  table.add<T, T, T>("v_min_" + type, [](T a, T b) { return std::min(a, b); });
  table.add<T, T, T>("v_max_" + type, [](T a, T b) { return std::max(a, b); });
  table.add<T, T, T, T>("v_min3_" + type,
                        [](T a, T b, T c) { return std::min(std::min(a, b), c); });
  table.add<T, T, T, T>("v_max3_" + type,
                        [](T a, T b, T c) { return std::max(std::max(a, b), c); });
  table.add<T, T, T, T>("v_minmax_" + type,
                        [](T a, T b, T c) { return std::max(std::min(a, b), c); });
  table.add<T, T, T, T>("v_maxmin_" + type,
                        [](T a, T b, T c) { return std::min(std::max(a, b), c); });
  table.add<T, T, T, T>("v_med3_" + type, [](T a, T b, T c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
  });
}

template <typename T> void addLogic(LaneTable &table) {
  using Signed = std::make_signed_t<T>;
  using Count = std::conditional_t<sizeof(T) == 2, U16, U32>;
  static constexpr unsigned bits = 8 * sizeof(T);
  const std::string size = std::to_string(bits);
  table.add<T, T>("v_mov_b" + size, [](T a) { return a; });
  table.add<T, Count, T>("v_lshlrev_b" + size, [](U32 count, T a) { return a << count % bits; });
  table.add<T, Count, T>("v_lshrrev_b" + size, [](U32 count, T a) { return a >> count % bits; });
  table.add<T, Count, Signed>("v_ashrrev_i" + size,
                              [](U32 count, Signed a) { return a >> count % bits; });
  if constexpr (bits < 64) {
    table.add<T, T>("v_not_b" + size, [](T a) { return ~a; });
    table.add<T, T, T>("v_and_b" + size, [](T a, T b) { return a & b; });
    table.add<T, T, T>("v_or_b" + size, [](T a, T b) { return a | b; });
    table.add<T, T, T>("v_xor_b" + size, [](T a, T b) { return a ^ b; });
    table.add<T, T, T, bool>("v_cndmask_b" + size,
                             [](T a, T b, bool takesB) { return takesB ? b : a; });
    // The last source is a table of the result for each combination of three bits.
    table.add<T, T, T, T, U32>("v_bitop3_b" + size, [](U32 a, U32 b, U32 c, U32 truth) {
      U32 result = 0;
      for (unsigned row = 0; row < 8; ++row)
        result |=
            truth >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
      return result;
    });
  }
}

std::pair<U32, bool> carried(U64 sum) {
  return {static_cast<U32>(sum), sum >> 32 != 0};
}

void addCarries(LaneTable &table) {
  using Result = Flagged<U32>;
  table.add<Result, U32, U32>("v_add_co_u32", [](U64 a, U64 b) { return carried(a + b); });
  table.add<Result, U32, U32>("v_sub_co_u32", [](U64 a, U64 b) { return carried(a - b); });
  table.add<Result, U32, U32>("v_subrev_co_u32", [](U64 a, U64 b) { return carried(b - a); });
  table.add<Result, U32, U32>("v_add_co_u32 clamp", [](I64 a, I64 b) {
    return std::pair(saturated<U32>(a + b), carried(a + b).second);
  });
  table.add<Result, U32, U32>("v_sub_co_u32 clamp",
                              [](I64 a, I64 b) { return std::pair(saturated<U32>(a - b), a < b); });
  table.add<Result, U32, U32>("v_subrev_co_u32 clamp",
                              [](I64 a, I64 b) { return std::pair(saturated<U32>(b - a), b < a); });
  table.add<Result, U32, U32, bool>("v_add_co_ci_u32",
                                    [](U64 a, U64 b, U64 c) { return carried(a + b + c); });
  table.add<Result, U32, U32, bool>("v_sub_co_ci_u32",
                                    [](U64 a, U64 b, U64 c) { return carried(a - b - c); });
  table.add<Result, U32, U32, bool>("v_subrev_co_ci_u32",
                                    [](U64 a, U64 b, U64 c) { return carried(b - a - c); });
  table.add<Flagged<U64>, U32, U32, U64>(
      "v_mad_u64_u32", [](U64 a, U64 b, U64 c) { return std::pair(a * b + c, a * b + c < c); });
  // The flag is bit 64 of the sum, and so its true sign.
  table.add<Flagged<I64>, I32, I32, I64>("v_mad_i64_i32", [](I64 a, I64 b, I64 c) {
    I64 sum = 0;
    const bool overflows = __builtin_add_overflow(a * b, c, &sum);
    return std::pair(sum, (sum < 0) != overflows);
  });
}

I64 signed24(U32 value) {
  return llvm::SignExtend64<24>(value);
}

I64 unsigned24(U32 value) {
  return value & 0xFFFFFF;
}

void addProducts(LaneTable &table) {
  table.add<U32, U32, U32>("v_mul_lo_u32", [](U32 a, U32 b) { return a * b; });
  table.add<U16, U16, U16>("v_mul_lo_u16", [](U32 a, U32 b) { return a * b; });
  table.add<U32, U32, U32>("v_mul_hi_u32", [](U64 a, U64 b) { return a * b >> 32; });
  table.add<U32, I32, I32>("v_mul_hi_i32", [](I64 a, I64 b) { return a * b >> 32; });
  table.add<U32, U32, U32>("v_mul_u32_u24",
                           [](U32 a, U32 b) { return unsigned24(a) * unsigned24(b); });
  table.add<U32, U32, U32>("v_mul_i32_i24", [](U32 a, U32 b) { return signed24(a) * signed24(b); });
  table.add<U32, U32, U32>("v_mul_hi_u32_u24",
                           [](U32 a, U32 b) { return unsigned24(a) * unsigned24(b) >> 32; });
  table.add<U32, U32, U32>("v_mul_hi_i32_i24",
                           [](U32 a, U32 b) { return signed24(a) * signed24(b) >> 32; });
  table.add<U32, U32, U32, U32>(
      "v_mad_u32_u24", [](U32 a, U32 b, U32 c) { return unsigned24(a) * unsigned24(b) + c; });
  table.add<U32, U32, U32, U32>("v_mad_i32_i24",
                                [](U32 a, U32 b, U32 c) { return signed24(a) * signed24(b) + c; });
  table.add<U16, U16, U16, U16>("v_mad_u16", [](U32 a, U32 b, U32 c) { return a * b + c; });
  table.alias("v_mad_i16", "v_mad_u16");
  table.add<U32, U16, U16, U32>("v_mad_u32_u16", [](U32 a, U32 b, U32 c) { return a * b + c; });
  table.add<U32, I16, I16, U32>("v_mad_i32_i16", [](I64 a, I64 b, U32 c) { return a * b + c; });
}

template <unsigned Bits> I64 partOf(U32 word, unsigned index, bool isSigned) {
  const U32 part = bitsOf(word, index * Bits, Bits);
  return isSigned ? llvm::SignExtend64<Bits>(part) : part;
}

/// Bits 0 and 1 of `signs` say whether the parts of `a` and of `b` are signed.
template <unsigned Bits> I64 dotProduct(U32 a, U32 b, I64 sum, U32 signs) {
  for (unsigned index = 0; index < 32 / Bits; ++index)
    sum += partOf<Bits>(a, index, signs & 1) * partOf<Bits>(b, index, signs & 2);
  return sum;
}

template <unsigned Bits> void addDotProducts(LaneTable &table) {
  const std::string stem = "v_dot" + std::to_string(32 / Bits), size = std::to_string(Bits);
  const std::string ofSigned = stem + "_i32_i" + size, ofUnsigned = stem + "_u32_u" + size,
                    ofEither = stem + "_i32_iu" + size;
  table.add<I32, U32, U32, I32>(ofSigned,
                                [](U32 a, U32 b, I64 c) { return dotProduct<Bits>(a, b, c, 3); });
  table.add<U32, U32, U32, U32>(ofUnsigned,
                                [](U32 a, U32 b, I64 c) { return dotProduct<Bits>(a, b, c, 0); });
  table.add<I32, U32, U32, I32, U32>(
      ofEither, [](U32 a, U32 b, I64 c, U32 signs) { return dotProduct<Bits>(a, b, c, signs); });
  table.add<I32, U32, U32, I32>(ofSigned + " clamp", [](U32 a, U32 b, I64 c) {
    return saturated<I32>(dotProduct<Bits>(a, b, c, 3));
  });
  table.add<U32, U32, U32, U32>(ofUnsigned + " clamp", [](U32 a, U32 b, I64 c) {
    return saturated<U32>(dotProduct<Bits>(a, b, c, 0));
  });
  table.add<I32, U32, U32, I32, U32>(ofEither + " clamp", [](U32 a, U32 b, I64 c, U32 signs) {
    return saturated<I32>(dotProduct<Bits>(a, b, c, signs));
  });
}

/// The sum of the parts' distances. With `IsMasked`, a part of `b` that is 0 does not count.
template <unsigned Bits, bool IsMasked = false> U32 distance(U32 a, U32 b) {
  U32 sum = 0;
  for (unsigned index = 0; index < 32 / Bits; ++index)
    if (const I64 reference = partOf<Bits>(b, index, false); reference != 0 || !IsMasked)
      sum += std::abs(partOf<Bits>(a, index, false) - reference);
  return sum;
}

template <bool IsMasked> U64 slidingDistances(U64 a, U32 b, U64 sums) {
  U64 result = 0;
  for (unsigned index = 0; index < 4; ++index)
    result |= ((distance<8, IsMasked>(a >> 8 * index, b) + (sums >> 16 * index)) & 0xFFFF)
              << 16 * index;
  return result;
}

U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  const U64 bytes = U64{high} << 32 | low;
  U32 result = 0;
  for (unsigned index = 0; index < 4; ++index) {
    // 8 to 11 spread the sign of a 16-bit part, 12 is zero, and the rest are all ones.
    const unsigned selector = bitsOf(selectors, 8 * index, 8);
    const U32 byte = selector < 8    ? bytes >> 8 * selector & 0xFF
                     : selector < 12 ? (bytes >> (16 * (selector - 8) + 15) & 1) * 0xFF
                                     : (selector > 12 ? 0xFF : 0);
    result |= byte << 8 * index;
  }
  return result;
}

void addByteOperations(LaneTable &table) {
  table.add<U32, U32, U32, U32>("v_perm_b32",
                                [](U32 a, U32 b, U32 c) { return permuteBytes(a, b, c); });
  table.add<U32, U32, U32, U32>("v_sad_u8",
                                [](U32 a, U32 b, U32 c) { return distance<8>(a, b) + c; });
  table.add<U32, U32, U32, U32>("v_sad_hi_u8",
                                [](U32 a, U32 b, U32 c) { return (distance<8>(a, b) << 16) + c; });
  table.add<U32, U32, U32, U32>("v_sad_u16",
                                [](U32 a, U32 b, U32 c) { return distance<16>(a, b) + c; });
  table.add<U32, U32, U32, U32>("v_sad_u32",
                                [](U32 a, U32 b, U32 c) { return (a > b ? a - b : b - a) + c; });
  table.add<U32, U32, U32, U32>("v_msad_u8",
                                [](U32 a, U32 b, U32 c) { return distance<8, true>(a, b) + c; });
  table.add<U64, U64, U32, U64>(
      "v_qsad_pk_u16_u8", [](U64 a, U32 b, U64 c) { return slidingDistances<false>(a, b, c); });
  table.add<U64, U64, U32, U64>(
      "v_mqsad_pk_u16_u8", [](U64 a, U32 b, U64 c) { return slidingDistances<true>(a, b, c); });
  table.add<U32, U32, U32, U32>("v_lerp_u8", [](U32 a, U32 b, U32 c) {
    U32 means = 0;
    for (unsigned at = 0; at < 32; at += 8)
      means |= (bitsOf(a, at, 8) + bitsOf(b, at, 8) + bitsOf(c, at, 1)) / 2 << at;
    return means;
  });
  table.add<U16, U32>("v_sat_pk_u8_i16", [](U32 a) {
    return saturated<uint8_t>(partOf<16>(a, 0, true)) | saturated<uint8_t>(partOf<16>(a, 1, true))
                                                            << 8;
  });
  table.add<U16, I32, I32, U32>("v_ashr_pk_u8_i32", [](I32 a, I32 b, U32 count) {
    return saturated<uint8_t>(a >> count % 32) | saturated<uint8_t>(b >> count % 32) << 8;
  });
  table.add<U16, I32, I32, U32>("v_ashr_pk_i8_i32", [](I32 a, I32 b, U32 count) {
    return (saturated<int8_t>(a >> count % 32) & 0xFF) | (saturated<int8_t>(b >> count % 32) & 0xFF)
                                                             << 8;
  });
}

void addBitFields(LaneTable &table) {
  table.add<U32, U32, U32>("v_xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); });
  table.add<U32, U32, U32, U32>("v_or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; });
  table.add<U32, U32, U32, U32>("v_xor3_b32", [](U32 a, U32 b, U32 c) { return a ^ b ^ c; });
  table.add<U32, U32, U32, U32>("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  table.add<U32, U32, U32, U32>("v_xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  table.add<U32, U32, U32, U32>("v_add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; });
  table.add<U32, U32, U32, U32>("v_lshl_add_u32",
                                [](U32 a, U32 b, U32 c) { return (a << b % 32) + c; });
  table.add<U64, U64, U32, U64>("v_lshl_add_u64",
                                [](U64 a, U32 b, U64 c) { return (a << b % 8) + c; });
  table.add<U32, U32, U32, U32>("v_add_lshl_u32",
                                [](U32 a, U32 b, U32 c) { return (a + b) << c % 32; });
  table.add<U32, U32, U32, U32>("v_lshl_or_b32",
                                [](U32 a, U32 b, U32 c) { return a << b % 32 | c; });
  table.add<U32, U32, U32, U32>(
      "v_bfe_u32", [](U32 a, U32 first, U32 width) { return bitsOf(a, first % 32, width % 32); });
  table.add<I32, I32, U32, U32>("v_bfe_i32", [](I32 a, U32 first, U32 width) {
    return width % 32 == 0 ? 0 : llvm::SignExtend32(a >> first % 32, width % 32);
  });
  table.add<U32, U32, U32, U32>("v_bfi_b32",
                                [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); });
  table.add<U32, U32, U32>(
      "v_bfm_b32", [](U32 width, U32 first) { return ((1U << width % 32) - 1) << first % 32; });
  table.add<U32, U32, U32, U32>("v_alignbit_b32",
                                [](U64 a, U64 b, U32 c) { return (a << 32 | b) >> c % 32; });
  table.add<U32, U32, U32, U32>("v_alignbyte_b32",
                                [](U64 a, U64 b, U32 c) { return (a << 32 | b) >> c % 4 * 8; });
  table.add<U32, U32>("v_bfrev_b32", [](U32 a) { return llvm::reverseBits(a); });
  table.add<U32, U32, U32>("v_bcnt_u32_b32", [](U32 a, U32 b) { return llvm::popcount(a) + b; });
  table.add<I32, U32>("v_clz_i32_u32", [](U32 a) { return a ? llvm::countl_zero(a) : -1; });
  table.add<I32, U32>("v_ctz_i32_b32", [](U32 a) { return a ? llvm::countr_zero(a) : -1; });
  table.add<I32, I32>("v_cls_i32", [](I32 a) {
    const U32 differing = a < 0 ? ~a : a;
    return differing ? llvm::countl_zero(differing) : -1;
  });
  // They count the bits of a mask that belong to lower lanes.
  table.add<U32, U32, U32, Lane>("v_mbcnt_lo_u32_b32", [](U64 mask, U32 sum, U32 lane) {
    return llvm::popcount(mask & ((U64{1} << lane) - 1)) + sum;
  });
  table.add<U32, U32, U32, Lane>("v_mbcnt_hi_u32_b32", [](U64 mask, U32 sum, U32 lane) {
    return llvm::popcount(mask << 32 & ((U64{1} << lane) - 1)) + sum;
  });
}

} // namespace

void addIntegerOperations(LaneTable &table) {
  addOrdered<U16>(table, "u16");
  addOrdered<I16>(table, "i16");
  addOrdered<U32>(table, "u32");
  addOrdered<I32>(table, "i32");
  addLogic<U16>(table);
  addLogic<U32>(table);
  addLogic<U64>(table);
  addCarries(table);
  addProducts(table);
  addDotProducts<16>(table);
  addDotProducts<8>(table);
  addDotProducts<4>(table);
  addByteOperations(table);
  addBitFields(table);
}

} // namespace bcresolve::emulator
