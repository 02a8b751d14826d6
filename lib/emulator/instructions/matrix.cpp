// D = A x B + C over the registers of a whole wave: MFMA on gfx908 to gfx950, WMMA on gfx11 and
// gfx12. The sum is rounded once, where the hardware rounds on the way.
#include "emulator/instructions/families.h"
#include "emulator/instructions/vector_step.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;

struct Element {
  enum class Kind { Float, Bfloat, Xf32, Byte, Signed, Unsigned };
  Kind kind;
  unsigned bits;
  ByteFloat byteFormat = {};

  double decode(uint64_t value) const {
    switch (kind) {
    case Kind::Float:
      return bits == 16   ? fromHalf(value)
             : bits == 64 ? bit_cast<double>(value)
                          : bit_cast<float>(static_cast<uint32_t>(value));
    case Kind::Bfloat:
      return fromBfloat(value);
    case Kind::Xf32:
      return bit_cast<float>(static_cast<uint32_t>(value & 0xFFFFE000));
    case Kind::Byte:
      return byteFormat.decode(value);
    default:
      return static_cast<double>(kind == Kind::Signed ? llvm::SignExtend64(value, bits)
                                                      : static_cast<int64_t>(value));
    }
  }

  uint64_t encode(double value, bool clamps) const {
    if (kind == Kind::Signed)
      return static_cast<uint32_t>(clamps ? saturated<int32_t>(value)
                                          : static_cast<int64_t>(value));
    const auto single = static_cast<float>(value);
    if (bits == 16)
      return kind == Kind::Bfloat ? toBfloat(single) : toHalf(value);
    return bits == 64 ? bit_cast<uint64_t>(value) : bit_cast<uint32_t>(single);
  }
};

std::optional<Element> elementNamed(StringRef name, bool isSigned, const Chip &chip) {
  using Kind = Element::Kind;
  if (name == "fp8" || name == "bf8")
    return Element{Kind::Byte, 8, {name == "bf8", chip.isCdna3 && !chip.isCdna4}};
  const StringRef letters = name.take_while(llvm::isAlpha);
  unsigned bits = 0;
  if (name.drop_front(letters.size()).getAsInteger(10, bits) ||
      !llvm::is_contained({"f", "bf", "xf", "i", "iu"}, letters))
    return std::nullopt;
  return Element{letters == "f"               ? Kind::Float
                 : letters == "bf"            ? Kind::Bfloat
                 : letters == "xf"            ? Kind::Xf32
                 : letters == "i" || isSigned ? Kind::Signed
                                              : Kind::Unsigned,
                 bits};
}

/// Where a value is: in a lane, counted through the operand's registers.
struct Place {
  unsigned lane, item;
};

struct MatrixProduct {
  unsigned m = 0, n = 0, k = 0, blocks = 1;
  std::array<Element, 3> elements;
  Operand result;
  std::array<Operand, 3> sources;
  bool clamps = false;
  /// By block, row and k for A and B, and by block, row and column for C and D.
  std::vector<Place> ofInputs, ofSums;

  double read(const Wave &wave, unsigned source, Place place) const {
    const Operand &operand = sources[source];
    const unsigned bits = elements[source].bits, first = place.item * bits;
    if (operand.kind == Operand::Kind::Float)
      return operand.number;
    uint64_t value = operand.integer;
    if (operand.isVector()) {
      const unsigned index = operand.index + first / 32;
      value = wave.v[index][place.lane] >> first % 32 |
              (bits == 64 ? uint64_t{wave.v[index + 1][place.lane]} << 32 : 0);
    }
    return elements[source].decode(value & llvm::maskTrailingOnes<uint64_t>(bits));
  }

  void write(Wave &wave, Place place, double sum) const {
    const unsigned bits = elements[2].bits, first = place.item * bits,
                   index = result.index + first / 32;
    const uint64_t value = elements[2].encode(sum, clamps);
    uint32_t &word = wave.v[index][place.lane];
    word = bits == 16 ? (word & ~(0xFFFFU << first % 32)) | value << first % 32 : value;
    if (bits == 64)
      wave.v[index + 1][place.lane] = value >> 32;
  }

  void operator()(Wave &wave) const {
    std::vector<double> a, b, sums;
    for (const Place place : ofInputs) {
      a.push_back(read(wave, 0, place));
      b.push_back(read(wave, 1, place));
    }
    for (const Place place : ofSums)
      sums.push_back(read(wave, 2, place));
    for (size_t index = 0; index < sums.size(); ++index) {
      const double *row = &a[index / n * k], *column = &b[(index / n / m * n + index % n) * k];
      double sum = sums[index];
      for (unsigned step = 0; step < k; ++step)
        sum += row[step] * column[step];
      write(wave, ofSums[index], sum);
    }
  }
};

/// Each lane holds a run of k, and runs of four rows of the sums.
void layOutMfma(MatrixProduct &product) {
  const unsigned m = product.m, n = product.n, bits = product.elements[2].bits;
  const unsigned blocks = product.blocks = product.result.count * 32 / bits * mostLanes / (m * n);
  const unsigned run = product.k / (mostLanes / (m * blocks)), height = bits == 64 ? 1 : 4;
  const unsigned blocksAcross = llvm::divideCeil(mostLanes, n * m / height);
  const unsigned runsAcross = mostLanes / blocksAcross / n, groups = m / (height * runsAcross);
  for (unsigned block = 0; block < blocks; ++block)
    for (unsigned row = 0; row < m; ++row) {
      for (unsigned step = 0; step < product.k; ++step)
        product.ofInputs.push_back({row + m * (block + blocks * (step / run)), step % run});
      for (unsigned column = 0; column < n; ++column)
        product.ofSums.push_back(
            {column + n * (row / height % runsAcross + runsAcross * (block % blocksAcross)),
             row % height +
                 height * (row / (height * runsAcross) + groups * (block / blocksAcross))});
    }
}

void layOutWmma(MatrixProduct &product, bool takesHighHalves, const Kernel &kernel) {
  const unsigned laneRows = kernel.waveSize / 16;
  const bool isGfx11 = kernel.chip.generation == 11;
  // gfx11 has all of k in each lane, and every row of lanes alike.
  const unsigned run =
      isGfx11 ? product.k : product.sources[0].count * 32 / product.elements[0].bits;
  for (unsigned row = 0; row < 16; ++row) {
    for (unsigned step = 0; step < product.k; ++step)
      product.ofInputs.push_back({row + 16 * (step / run), step % run});
    for (unsigned column = 0; column < 16; ++column) {
      const unsigned item = row / laneRows;
      if (isGfx11)
        product.ofSums.push_back({column + 16 * (row % laneRows), product.elements[2].bits == 16
                                                                      ? 2 * item + takesHighHalves
                                                                      : item});
      else if (laneRows == 2)
        product.ofSums.push_back({column + 16 * (row / 8), row % 8});
      else
        product.ofSums.push_back({column + 16 * (row / 8) + 32 * (row / 4 % 2), row % 4});
    }
  }
}

} // namespace

Action bindMatrix(Statement &statement, const Kernel &kernel) {
  // As in v_mfma_f32_32x32x8f16, v_mfma_f32_32x32x4_2b_bf16 and v_wmma_f32_16x16x16_fp8_bf8.
  StringRef name = statement.name;
  const bool isMfma = name.consume_front("v_mfma_");
  if ((!isMfma && !name.consume_front("v_wmma_")) || statement.operands.size() != 4)
    return nullptr;
  auto [sumType, rest] = name.split('_');
  MatrixProduct product;
  if (rest.consumeInteger(10, product.m) || !rest.consume_front("x") ||
      rest.consumeInteger(10, product.n) || !rest.consume_front("x") ||
      rest.consumeInteger(10, product.k))
    return nullptr;
  llvm::SmallVector<StringRef, 3> types;
  rest.split(types, '_', -1, /*KeepEmpty=*/false);
  llvm::erase_if(types, [](StringRef word) { return llvm::isDigit(word.front()); });
  const bool choosesSigns = rest.contains("iu");
  const auto signs = choosesSigns ? statement.takeList("neg_lo") : llvm::SmallVector<unsigned, 8>();
  const StringRef typeNames[] = {types.front(), types.back(), sumType};
  for (unsigned index = 0; index < 3; ++index) {
    const auto element =
        elementNamed(typeNames[index], index < signs.size() && signs[index], kernel.chip);
    product.sources[index] = statement.operands[index + 1];
    if (!element || product.sources[index].kind == Operand::Kind::Scalar)
      return nullptr;
    product.elements[index] = *element;
  }
  product.result = statement.operands[0];
  product.clamps = sumType == "i32" && statement.take("clamp");
  if (isMfma) {
    layOutMfma(product);
  } else {
    const auto halves = statement.takeList("op_sel");
    layOutWmma(product, halves.size() > 2 && halves[2], kernel);
  }
  return product;
}

} // namespace bcresolve::emulator
