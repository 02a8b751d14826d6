// The vector unit's conversions between types.
#include "emulator/instructions/lane_operations.h"

namespace bcresolve::emulator {
namespace {

uint32_t packed(uint16_t low, uint16_t high) {
  return low | uint32_t{high} << 16;
}

template <typename Float, typename Integer>
void addBothWays(LaneTable &table, const std::string &ofFloat, const std::string &ofInteger) {
  table.add<Float, Integer>("v_cvt_" + ofFloat + "_" + ofInteger, [](Integer a) { return a; });
  table.add<Integer, Float>("v_cvt_" + ofInteger + "_" + ofFloat,
                            [](double a) { return truncated<Integer>(a); });
}

template <typename Integer> Integer normalised(double value) {
  const double least = std::is_signed_v<Integer> ? -1 : 0;
  return truncated<Integer>(
      std::nearbyint(std::clamp(value, least, 1.0) * std::numeric_limits<Integer>::max()));
}

template <bool IsBf8, bool IsOfGfx942> void addByteFloats(LaneTable &table) {
  static constexpr ByteFloat format{IsBf8, IsOfGfx942};
  const std::string type = IsBf8 ? "bf8" : "fp8", chip = IsOfGfx942 ? " gfx942" : "";
  table.add<float, uint32_t>("v_cvt_f32_" + type + chip,
                             [](uint32_t a) { return format.decode(a); });
  table.add<uint64_t, uint16_t>("v_cvt_pk_f32_" + type + chip, [](uint16_t a) {
    return bit_cast<uint32_t>(format.decode(a)) |
           uint64_t{bit_cast<uint32_t>(format.decode(a >> 8))} << 32;
  });
  table.add<uint16_t, float, float>("v_cvt_pk_" + type + "_f32" + chip, [](float a, float b) {
    return format.encode(a) | format.encode(b) << 8;
  });
}

void addPackings(LaneTable &table) {
  using U32 = uint32_t;
  table.add<F16Pair, F16, F16>("v_pack_b32_f16",
                               [](double a, double b) { return packed(toHalf(a), toHalf(b)); });
  table.add<F16Pair, float, float>("v_cvt_pk_f16_f32",
                                   [](float a, float b) { return packed(toHalf(a), toHalf(b)); });
  table.add<F16Pair, float, float>("v_cvt_pk_rtz_f16_f32", [](float a, float b) {
    return packed(toHalfTowardsZero(a), toHalfTowardsZero(b));
  });
  table.add<U32, float, float>("v_cvt_pk_bf16_f32",
                               [](float a, float b) { return packed(toBfloat(a), toBfloat(b)); });
  table.add<U32, U32, U32>("v_cvt_pk_u16_u32", [](U32 a, U32 b) {
    return packed(saturated<uint16_t>(a), saturated<uint16_t>(b));
  });
  table.add<U32, int32_t, int32_t>("v_cvt_pk_i16_i32", [](int32_t a, int32_t b) {
    return packed(saturated<int16_t>(a), saturated<int16_t>(b));
  });
  table.add<U32, float, float>("v_cvt_pk_norm_i16_f32", [](float a, float b) {
    return packed(normalised<int16_t>(a), normalised<int16_t>(b));
  });
  table.add<U32, float, float>("v_cvt_pk_norm_u16_f32", [](float a, float b) {
    return packed(normalised<uint16_t>(a), normalised<uint16_t>(b));
  });
  table.add<U32, float, U32, U32>("v_cvt_pk_u8_f32", [](float a, U32 byte, U32 old) {
    return (old & ~(0xFFU << byte % 4 * 8)) | U32{truncated<uint8_t>(std::nearbyint(a))}
                                                  << byte % 4 * 8;
  });
}

} // namespace

void addConversions(LaneTable &table) {
  addBothWays<float, int32_t>(table, "f32", "i32");
  addBothWays<float, uint32_t>(table, "f32", "u32");
  addBothWays<double, int32_t>(table, "f64", "i32");
  addBothWays<double, uint32_t>(table, "f64", "u32");
  addBothWays<F16, int16_t>(table, "f16", "i16");
  addBothWays<F16, uint16_t>(table, "f16", "u16");
  table.add<float, double>("v_cvt_f32_f64", [](double a) { return a; });
  table.add<double, float>("v_cvt_f64_f32", [](float a) { return a; });
  table.add<float, F16>("v_cvt_f32_f16", [](double a) { return a; });
  table.add<F16, float>("v_cvt_f16_f32", [](float a) { return a; });
  table.add<float, BF16>("v_cvt_f32_bf16", [](uint16_t a) { return fromBfloat(a); });
  table.add<uint32_t, uint16_t>("v_cvt_u32_u16", [](uint16_t a) { return a; });
  table.add<int32_t, int16_t>("v_cvt_i32_i16", [](int16_t a) { return a; });
  table.add<int32_t, float>("v_cvt_floor_i32_f32",
                            [](double a) { return truncated<int32_t>(std::floor(a)); });
  table.add<int32_t, float>("v_cvt_nearest_i32_f32",
                            [](double a) { return truncated<int32_t>(std::floor(a + 0.5)); });
  table.add<float, uint32_t>("v_cvt_f32_ubyte0", [](uint32_t a) { return bitsOf(a, 0, 8); });
  table.add<float, uint32_t>("v_cvt_f32_ubyte1", [](uint32_t a) { return bitsOf(a, 8, 8); });
  table.add<float, uint32_t>("v_cvt_f32_ubyte2", [](uint32_t a) { return bitsOf(a, 16, 8); });
  table.add<float, uint32_t>("v_cvt_f32_ubyte3", [](uint32_t a) { return bitsOf(a, 24, 8); });
  addPackings(table);
  addByteFloats<false, false>(table);
  addByteFloats<false, true>(table);
  addByteFloats<true, false>(table);
  addByteFloats<true, true>(table);
}

} // namespace bcresolve::emulator
