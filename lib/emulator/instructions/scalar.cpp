// The integer instructions of the scalar unit, which work once for the whole wave.
#include "emulator/instructions/families.h"
#include "emulator/instructions/numbers.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/MathExtras.h>

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;
using Bits = uint64_t;

struct ScalarInputs {
  Bits a, b;
  /// What the destination holds.
  Bits old;
  bool scc;
};

enum class SetsScc { No, IfNotZero, ByItself };

struct ScalarOperation {
  /// A source of 32 bits is zero-extended, and the result is cut to the destination's size.
  Bits (*compute)(ScalarInputs &);
  SetsScc setsScc = SetsScc::No;
};

using ScalarTable = llvm::StringMap<ScalarOperation>;
using In = ScalarInputs &;

int64_t signed32(Bits value) {
  return static_cast<int32_t>(value);
}

Bits withCarry(In in, Bits sum) {
  in.scc = sum >> 32 != 0;
  return sum;
}

Bits withOverflow(In in, int64_t sum) {
  in.scc = sum != signed32(sum);
  return sum;
}

Bits choose(In in, bool takesFirst) {
  in.scc = takesFirst;
  return takesFirst ? in.a : in.b;
}

void addArithmetic(ScalarTable &table) {
  const auto add = [&](const char *name, Bits (*compute)(In), SetsScc sets = SetsScc::ByItself) {
    table[name] = {compute, sets};
  };
  add("s_add_u32", [](In in) { return withCarry(in, in.a + in.b); });
  add("s_sub_u32", [](In in) { return withCarry(in, in.a - in.b); });
  add("s_addc_u32", [](In in) { return withCarry(in, in.a + in.b + in.scc); });
  add("s_subb_u32", [](In in) { return withCarry(in, in.a - in.b - in.scc); });
  add("s_add_i32", [](In in) { return withOverflow(in, signed32(in.a) + signed32(in.b)); });
  add("s_sub_i32", [](In in) { return withOverflow(in, signed32(in.a) - signed32(in.b)); });
  add("s_addk_i32", [](In in) { return withOverflow(in, signed32(in.old) + signed32(in.a)); });
  add("s_lshl1_add_u32", [](In in) { return withCarry(in, (in.a << 1) + in.b); });
  add("s_lshl2_add_u32", [](In in) { return withCarry(in, (in.a << 2) + in.b); });
  add("s_lshl3_add_u32", [](In in) { return withCarry(in, (in.a << 3) + in.b); });
  add("s_lshl4_add_u32", [](In in) { return withCarry(in, (in.a << 4) + in.b); });
  add("s_min_i32", [](In in) { return choose(in, signed32(in.a) < signed32(in.b)); });
  add("s_max_i32", [](In in) { return choose(in, signed32(in.a) > signed32(in.b)); });
  add("s_min_u32", [](In in) { return choose(in, in.a < in.b); });
  add("s_max_u32", [](In in) { return choose(in, in.a > in.b); });
  add("s_abs_i32", [](In in) -> Bits { return std::abs(signed32(in.a)); }, SetsScc::IfNotZero);
  add(
      "s_absdiff_i32", [](In in) -> Bits { return std::abs(signed32(in.a - in.b)); },
      SetsScc::IfNotZero);
  for (const auto &[name, same] : {std::pair("s_add_co_u32", "s_add_u32"),
                                   {"s_sub_co_u32", "s_sub_u32"},
                                   {"s_add_co_ci_u32", "s_addc_u32"},
                                   {"s_sub_co_ci_u32", "s_subb_u32"},
                                   {"s_add_co_i32", "s_add_i32"},
                                   {"s_sub_co_i32", "s_sub_i32"},
                                   {"s_addk_co_i32", "s_addk_i32"}})
    table[name] = table.lookup(same);

  table["s_add_nc_u64"] = {[](In in) { return in.a + in.b; }};
  table["s_sub_nc_u64"] = {[](In in) { return in.a - in.b; }};
  table["s_mul_i32"] = table["s_mul_u64"] = {[](In in) { return in.a * in.b; }};
  table["s_mulk_i32"] = {[](In in) { return in.old * in.a; }};
  table["s_mul_hi_u32"] = {[](In in) { return in.a * in.b >> 32; }};
  table["s_mul_hi_i32"] = {[](In in) -> Bits { return signed32(in.a) * signed32(in.b) >> 32; }};
  table["s_movk_i32"] = {[](In in) { return in.a; }};
  table["s_cmovk_i32"] = {[](In in) { return in.scc ? in.a : in.old; }};
  table["s_sext_i32_i8"] = {[](In in) -> Bits { return llvm::SignExtend64<8>(in.a); }};
  table["s_sext_i32_i16"] = {[](In in) -> Bits { return llvm::SignExtend64<16>(in.a); }};
  table["s_pack_ll_b32_b16"] = {[](In in) { return (in.a & 0xFFFF) | in.b << 16; }};
  table["s_pack_lh_b32_b16"] = {[](In in) { return (in.a & 0xFFFF) | (in.b & 0xFFFF0000); }};
  table["s_pack_hl_b32_b16"] = {[](In in) { return in.a >> 16 | in.b << 16; }};
  table["s_pack_hh_b32_b16"] = {[](In in) { return in.a >> 16 | (in.b & 0xFFFF0000); }};
  table["s_bitreplicate_b64_b32"] = {[](In in) {
    Bits doubled = 0;
    for (unsigned bit = 0; bit < 32; ++bit)
      doubled |= (in.a >> bit & 1) * 3 << 2 * bit;
    return doubled;
  }};
}

/// The field starts at the low bits of `b`, and its width is in bits 16 to 22.
template <typename Word> Bits extractField(In in) {
  constexpr unsigned bits = 8 * sizeof(Word);
  const unsigned width = in.b >> 16 & 127;
  const auto shifted = static_cast<Bits>(static_cast<Word>(in.a) >> in.b % bits);
  if (width == 0 || width >= bits)
    return width == 0 ? 0 : shifted;
  return std::is_signed_v<Word> ? llvm::SignExtend64(shifted, width)
                                : shifted & llvm::maskTrailingOnes<Bits>(width);
}

/// Each is there for 32 and for 64 bits.
template <typename Word> void addBitwise(ScalarTable &table) {
  using Signed = std::make_signed_t<Word>;
  static constexpr unsigned bits = 8 * sizeof(Word);
  const std::string size = std::to_string(bits);
  const auto add = [&](std::initializer_list<const char *> stems, Bits (*compute)(In),
                       SetsScc sets = SetsScc::IfNotZero) {
    for (const char *stem : stems)
      table[stem + size] = {compute, sets};
  };
  add({"s_and_b"}, [](In in) { return in.a & in.b; });
  add({"s_or_b"}, [](In in) { return in.a | in.b; });
  add({"s_xor_b"}, [](In in) { return in.a ^ in.b; });
  add({"s_nand_b"}, [](In in) { return ~(in.a & in.b); });
  add({"s_nor_b"}, [](In in) { return ~(in.a | in.b); });
  add({"s_xnor_b"}, [](In in) { return ~(in.a ^ in.b); });
  add({"s_andn2_b", "s_and_not1_b"}, [](In in) { return in.a & ~in.b; });
  add({"s_orn2_b", "s_or_not1_b"}, [](In in) { return in.a | ~in.b; });
  add({"s_andn1_b", "s_and_not0_b"}, [](In in) { return ~in.a & in.b; });
  add({"s_orn1_b", "s_or_not0_b"}, [](In in) { return ~in.a | in.b; });
  add({"s_not_b"}, [](In in) { return ~in.a; });
  add({"s_lshl_b"}, [](In in) { return in.a << in.b % bits; });
  add({"s_lshr_b"}, [](In in) { return in.a >> in.b % bits; });
  add({"s_ashr_i"}, [](In in) -> Bits { return static_cast<Signed>(in.a) >> in.b % bits; });
  add({"s_bfe_u"}, extractField<Word>);
  add({"s_bfe_i"}, extractField<Signed>);
  add({"s_bcnt1_i32_b"}, [](In in) -> Bits { return llvm::popcount(in.a); });
  add({"s_bcnt0_i32_b"}, [](In in) -> Bits { return bits - llvm::popcount(in.a); });
  add({"s_wqm_b"},
      [](In in) { return ((in.a | in.a >> 1 | in.a >> 2 | in.a >> 3) & 0x1111111111111111) * 15; });

  constexpr SetsScc no = SetsScc::No;
  add({"s_mov_b"}, [](In in) { return in.a; }, no);
  add({"s_cmov_b"}, [](In in) { return in.scc ? in.a : in.old; }, no);
  add({"s_cselect_b"}, [](In in) { return in.scc ? in.a : in.b; }, no);
  add({"s_bfm_b"}, [](In in) { return ((Bits{1} << in.a % bits) - 1) << in.b % bits; }, no);
  add({"s_brev_b"}, [](In in) -> Bits { return llvm::reverseBits<Word>(in.a); }, no);
  add({"s_bitset0_b"}, [](In in) { return in.old & ~(Bits{1} << in.a % bits); }, no);
  add({"s_bitset1_b"}, [](In in) { return in.old | Bits{1} << in.a % bits; }, no);
  add(
      {"s_ff1_i32_b", "s_ctz_i32_b"},
      [](In in) -> Bits { return in.a ? llvm::countr_zero(in.a) : -1; }, no);
  add(
      {"s_ff0_i32_b"},
      [](In in) -> Bits { return static_cast<Word>(~in.a) ? llvm::countr_one(in.a) : -1; }, no);
  add(
      {"s_flbit_i32_b", "s_clz_i32_u"},
      [](In in) -> Bits { return in.a ? llvm::countl_zero<Word>(in.a) : -1; }, no);
  add(
      {"s_flbit_i32_i", "s_cls_i32_i"},
      [](In in) -> Bits {
        const Word differing = static_cast<Signed>(in.a) < 0 ? ~in.a : in.a;
        return differing ? llvm::countl_zero(differing) : -1;
      },
      no);
}

/// Their result is scc.
template <typename Number> void addComparisons(ScalarTable &table, const std::string &type) {
  const auto add = [&](const std::string &test, Bits (*compute)(In)) {
    table["s_cmp_" + test + type] = table["s_cmpk_" + test + type] = {compute, SetsScc::IfNotZero};
  };
  add("eq_", [](In in) -> Bits { return in.a == in.b; });
  add("lg_", [](In in) -> Bits { return in.a != in.b; });
  add("lt_", [](In in) -> Bits { return static_cast<Number>(in.a) < static_cast<Number>(in.b); });
  add("le_", [](In in) -> Bits { return static_cast<Number>(in.a) <= static_cast<Number>(in.b); });
  add("gt_", [](In in) -> Bits { return static_cast<Number>(in.a) > static_cast<Number>(in.b); });
  add("ge_", [](In in) -> Bits { return static_cast<Number>(in.a) >= static_cast<Number>(in.b); });
}

ScalarTable makeScalarTable() {
  ScalarTable table;
  addArithmetic(table);
  addBitwise<uint32_t>(table);
  addBitwise<uint64_t>(table);
  addComparisons<int32_t>(table, "i32");
  addComparisons<uint32_t>(table, "u32");
  addComparisons<uint64_t>(table, "u64");
  table["s_flbit_i32"] = table["s_cls_i32"] = table.lookup("s_cls_i32_i32");
  constexpr SetsScc sets = SetsScc::IfNotZero;
  table["s_bitcmp0_b32"] = {[](In in) { return ~in.a >> in.b % 32 & 1; }, sets};
  table["s_bitcmp1_b32"] = {[](In in) { return in.a >> in.b % 32 & 1; }, sets};
  table["s_bitcmp0_b64"] = {[](In in) { return ~in.a >> in.b % 64 & 1; }, sets};
  table["s_bitcmp1_b64"] = {[](In in) { return in.a >> in.b % 64 & 1; }, sets};
  return table;
}

const ScalarOperation *findScalarOperation(StringRef name) {
  static const auto &table = *new ScalarTable(makeScalarTable());
  const auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

Operand asScalarSource(const Operand &operand, bool isWide, bool isSigned) {
  if (operand.kind == Operand::Kind::Float)
    return Operand::constant(isWide ? bit_cast<uint64_t>(operand.number)
                                    : bit_cast<uint32_t>(static_cast<float>(operand.number)));
  if (operand.kind != Operand::Kind::Integer)
    return operand;
  if (!isWide)
    return Operand::constant(static_cast<uint32_t>(operand.integer));
  return isSigned && operand.integer >> 32 == 0 ? Operand::constant(signed32(operand.integer))
                                                : operand;
}

/// s_and_saveexec_b64 and its kin apply an operation to exec, and keep what that was.
Action bindExecUpdate(const Statement &statement) {
  const auto [stem, size] = statement.name.rsplit('_');
  const auto [base, kind] = stem.rsplit('_');
  const ScalarOperation *operation = kind == "saveexec" || kind == "wrexec"
                                         ? findScalarOperation((base + "_" + size).str())
                                         : nullptr;
  if (!operation)
    return nullptr;
  const bool isWide = size == "b64";
  return
      [compute = operation->compute, result = statement.operands[0], savesOld = kind == "saveexec",
       source = asScalarSource(statement.operands[1], isWide, false),
       exec = Operand::scalar(sgpr::exec, isWide ? 2 : 1)](Wave &wave) {
        ScalarInputs in{wave.read(source), wave.read(exec), 0, false};
        wave.write(exec, compute(in));
        wave.scc = wave.read(exec) != 0;
        wave.write(result, savesOld ? in.b : wave.read(exec));
      };
}

Action bindRelativeMove(const Statement &statement) {
  const bool movesSource = statement.name.starts_with("s_movrels_");
  if (!movesSource && !statement.name.starts_with("s_movreld_"))
    return nullptr;
  return [movesSource, result = statement.operands[0],
          source = asScalarSource(statement.operands[1], statement.operands[0].count > 1, false)](
             Wave &wave) {
    Operand to = result, from = source;
    Operand &moved = movesSource ? from : to;
    if (uint64_t{moved.index} + wave.s[sgpr::m0] + moved.count >
        std::min(wave.kernel->scalars, sgpr::vcc))
      return wave.fail(FaultKind::Register, "m0 indexes beyond the kernel's scalar registers");
    moved.index += wave.s[sgpr::m0];
    wave.write(to, wave.read(from));
  };
}

} // namespace

Action bindScalar(Statement &statement, const Kernel & /*kernel*/) {
  const StringRef name = statement.name;
  if (!name.starts_with("s_") || statement.operands.size() < 2)
    return nullptr;
  const ScalarOperation *operation = findScalarOperation(name);
  if (!operation) {
    Action action = bindExecUpdate(statement);
    return action ? action : bindRelativeMove(statement);
  }
  const bool isComparison = name.starts_with("s_cmp") || name.starts_with("s_bitcmp");
  const Operand result = isComparison ? Operand() : statement.operands[0];
  std::array<Operand, 2> sources;
  const bool isWide = name.ends_with("64");
  for (size_t index = !isComparison; index < statement.operands.size(); ++index)
    sources[index - !isComparison] =
        asScalarSource(statement.operands[index], isWide, name.ends_with("i64"));
  // Their last operand is 16 bits of the instruction.
  if (name.split('_').second.split('_').first.ends_with("k") && !name.starts_with("s_pack"))
    sources[isComparison] = Operand::constant(static_cast<uint32_t>(
        name.ends_with("u32") ? statement.word & 0xFFFF : static_cast<int16_t>(statement.word)));
  const Bits kept = result.count == 1 || (result.count == 0 && !isWide) ? 0xFFFFFFFF : ~Bits{0};
  return [operation = *operation, result, sources, kept](Wave &wave) {
    ScalarInputs in{wave.read(sources[0]), wave.read(sources[1]), wave.read(result), wave.scc};
    const Bits value = operation.compute(in) & kept;
    wave.write(result, value);
    wave.scc = operation.setsScc == SetsScc::IfNotZero ? value != 0 : in.scc;
  };
}

} // namespace bcresolve::emulator
