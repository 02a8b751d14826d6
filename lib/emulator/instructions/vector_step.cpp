#include "emulator/instructions/vector_step.h"

#include <cfenv>

namespace bcresolve::emulator {
namespace {

struct Rows {
  Row low, high;
};

constexpr Row makeRow(uint32_t (*valueOf)(unsigned)) {
  Row row = {};
  for (unsigned lane = 0; lane < mostLanes; ++lane)
    row[lane] = valueOf(lane);
  return row;
}
constexpr Row laneNumbers = makeRow([](unsigned lane) { return lane; });
constexpr Row laneBits = makeRow([](unsigned lane) { return 1U << lane % 32; });

template <typename Change> void changeAll(Row &row, Change change) {
  for (uint32_t &value : row)
    value = change(value);
}

/// Bit 0 of the mode's pair keeps denormal inputs, and bit 1 denormal results.
bool flushes(const Wave &wave, const LaneOperation &operation, Type type, unsigned bit) {
  if (type < Type::Float16 || type == Type::Bfloat16 || type == Type::Bfloat16Pair)
    return false;
  if (operation.denormals != LaneOperation::Denormals::ByMode)
    return operation.denormals == LaneOperation::Denormals::Flushed;
  return !bitsOf(wave.mode, (type == Type::Float32 ? 4 : 6) + bit, 1);
}

void flush(Type type, Row &low, Row &high) {
  const auto flushHalf = [](uint32_t bits) {
    return bits & 0x7C00 ? bits & 0xFFFF : bits & 0x8000;
  };
  if (type == Type::Float32)
    changeAll(low, [](uint32_t bits) { return bits & 0x7F800000 ? bits : bits & 0x80000000; });
  else if (type == Type::Float16)
    changeAll(low, flushHalf);
  else if (type == Type::Float16Pair)
    changeAll(low, [&](uint32_t bits) { return flushHalf(bits) | flushHalf(bits >> 16) << 16; });
  for (unsigned lane = 0; type == Type::Float64 && lane < mostLanes; ++lane)
    if (!(high[lane] & 0x7FF00000)) {
      low[lane] = 0;
      high[lane] &= 0x80000000;
    }
}

void fetch(const Wave &wave, const Source &source, bool isWide, Rows &rows) {
  const Operand &operand = source.operand;
  if (operand.isVector()) {
    rows.low = wave.v[operand.index];
    if (isWide)
      rows.high = wave.v[operand.index + 1];
    return;
  }
  const uint64_t value = wave.read(operand);
  if (source.type == Type::Bit) {
    for (unsigned lane = 0; lane < 32; ++lane) {
      rows.low[lane] = (static_cast<uint32_t>(value) & laneBits[lane]) != 0;
      rows.low[lane + 32] = (static_cast<uint32_t>(value >> 32) & laneBits[lane]) != 0;
    }
    return;
  }
  rows.low.fill(static_cast<uint32_t>(value));
  if (isWide)
    rows.high.fill(value >> 32);
}

/// Gives the lanes that can be written.
uint64_t shiftLanes(const LaneShift &shift, const Wave &wave, bool isWide, Rows &rows) {
  const uint64_t readable = shift.readsInactive ? ~uint64_t{0} : wave.exec();
  uint64_t writable = shift.writable;
  const Rows before = rows;
  for (unsigned lane = 0; lane < wave.lanes; ++lane) {
    const int from = shift.from[lane];
    const bool isThere = from >= 0 && (readable >> from & 1);
    rows.low[lane] = isThere ? before.low[from] : 0;
    rows.high[lane] = isThere && isWide ? before.high[from] : 0;
    if (!isThere && !shift.readsZero)
      writable &= ~(uint64_t{1} << lane);
  }
  return writable;
}

void modify(const Source &source, bool isWide, Rows &rows) {
  const unsigned left = 32 - source.field.first - source.field.size, right = 32 - source.field.size;
  if (right != 0 && source.extendsSign)
    changeAll(rows.low, [&](uint32_t bits) { return static_cast<int32_t>(bits << left) >> right; });
  else if (right != 0)
    changeAll(rows.low, [&](uint32_t bits) { return bits << left >> right; });
  if (source.widens)
    changeAll(rows.low,
              [](uint32_t bits) { return bit_cast<uint32_t>(static_cast<float>(fromHalf(bits))); });
  if (const uint32_t kept = ~source.cleared, flipped = source.flipped; ~kept | flipped)
    changeAll(isWide ? rows.high : rows.low,
              [&](uint32_t bits) { return (bits & kept) ^ flipped; });
}

template <typename T>
void scaleAndClamp(const VectorStep &step, const Wave &wave, LaneOutputs &out) {
  using V = typename Traits<T>::Value;
  for (unsigned lane = 0; lane < wave.lanes; ++lane) {
    V value = Traits<T>::load(out.low[lane], out.high[lane]) * static_cast<V>(step.factor);
    if (step.clamps && (!std::isnan(value) || wave.kernel->clampsNanToZero))
      value = value > 0 ? std::min<V>(value, 1) : 0;
    Traits<T>::store(value, out, lane);
  }
}

uint64_t maskOf(const Row &flags, unsigned lanes) {
  uint64_t mask = 0;
  for (unsigned first = 0; first < lanes; first += 32) {
    uint32_t word = 0;
    for (unsigned lane = 0; lane < 32; ++lane)
      word |= (0 - flags[first + lane]) & laneBits[lane];
    mask |= uint64_t{word} << first;
  }
  return mask;
}

} // namespace

uint64_t constantAs(const Operand &constant, Type type) {
  if (constant.kind == Operand::Kind::Float) {
    const auto single = static_cast<float>(constant.number);
    if (type == Type::Float16 || type == Type::Float16Pair)
      return toHalf(constant.number);
    if (type == Type::Bfloat16 || type == Type::Bfloat16Pair)
      return bit_cast<uint32_t>(single) >> 16;
    return sizeInBits(type) == 64 ? bit_cast<uint64_t>(constant.number)
                                  : bit_cast<uint32_t>(single);
  }
  // A literal has 32 bits: the high ones of a double, or the low ones of an integer.
  constexpr uint64_t largestInline = 64;
  const bool isLiteral = constant.integer > largestInline && constant.integer >> 32 == 0;
  if (isLiteral && type == Type::Float64)
    return constant.integer << 32;
  return isLiteral && type == Type::Signed64 ? static_cast<int32_t>(constant.integer)
                                             : constant.integer;
}

void VectorStep::compute(const Wave &wave, Result &result) const {
  result.enabled = isScalar ? 1 : wave.exec();
  std::array<Rows, mostSources> copies;
  LaneInputs in;
  in.count = isScalar ? 1 : wave.lanes;
  for (size_t index = 0; index < sources.size(); ++index) {
    const Source &source = sources[index];
    const bool isWide = sizeInBits(source.type) == 64, isShifted = shift && index == 0;
    const bool isFlushed = !source.widens && flushes(wave, operation, source.type, 0);
    if (source.type == Type::LaneNumber) {
      in.low[index] = in.high[index] = laneNumbers.data();
    } else if (source.operand.isVector() && source.field.size == 32 &&
               !(source.cleared | source.flipped) && !isFlushed && !isShifted) {
      in.low[index] = wave.v[source.operand.index].data();
      in.high[index] = wave.v[source.operand.index + isWide].data();
    } else {
      Rows &rows = copies[index];
      fetch(wave, source, isWide, rows);
      if (isShifted)
        result.enabled &= shiftLanes(*shift, wave, isWide, rows);
      modify(source, isWide, rows);
      if (isFlushed)
        flush(source.type, rows.low, rows.high);
      in.low[index] = rows.low.data();
      in.high[index] = (isWide ? rows.high : rows.low).data();
    }
  }

  static constexpr int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const unsigned rounding = bitsOf(wave.mode, operation.result == Type::Float32 ? 0 : 2, 2);
  if (rounding != 0)
    std::fesetround(directions[rounding]);
  operation.run(in, result.values);
  if (rounding != 0)
    std::fesetround(FE_TONEAREST);

  if (clamps || factor != 1) {
    if (operation.result == Type::Float16)
      scaleAndClamp<F16>(*this, wave, result.values);
    else if (operation.result == Type::Float32)
      scaleAndClamp<float>(*this, wave, result.values);
    else if (operation.result == Type::Float64)
      scaleAndClamp<double>(*this, wave, result.values);
  }
  if (flushes(wave, operation, operation.result, 1))
    flush(operation.result, result.values.low, result.values.high);
}

void VectorStep::commit(Wave &wave, Result &result) const {
  LaneOutputs &out = result.values;
  if (destination.isVector()) {
    if (field.size != 32) {
      const uint32_t inside = ((1U << field.size) - 1) << field.first;
      const uint32_t sign = 1U << (field.first + field.size - 1), above = ~(sign | (sign - 1));
      const Row &old = wave.v[destination.index];
      for (unsigned lane = 0; lane < mostLanes; ++lane) {
        const uint32_t placed = out.low[lane] << field.first & inside;
        out.low[lane] = placed | (rest == Rest::Kept ? old[lane] & ~inside : 0) |
                        (rest == Rest::Sign && (placed & sign) ? above : 0);
      }
    }
    wave.write(destination.index, out.low, result.enabled);
    if (sizeInBits(operation.result) == 64)
      wave.write(destination.index + 1, out.high, result.enabled);
  } else if (operation.result != Type::None) {
    wave.write(destination, out.low[0]);
  }
  if (!operation.hasFlag)
    return;
  const uint64_t bits = maskOf(out.flag, isScalar ? 32 : wave.lanes) & result.enabled;
  if (flag.kind == Operand::Kind::Scc)
    wave.scc = bits != 0;
  else if (flag.kind == Operand::Kind::Scalar)
    wave.setMask(flag.index, bits);
  if (writesExec)
    wave.setMask(sgpr::exec, bits);
}

} // namespace bcresolve::emulator
