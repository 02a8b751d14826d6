// From the many encodings of a vector instruction to one or two steps.
#include "emulator/instructions/families.h"
#include "emulator/instructions/vector_step.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;
using Steps = llvm::SmallVector<VectorStep, 2>;
using Selection = llvm::SmallVector<unsigned, 8>;

constexpr Field lowHalf{0, 16}, highHalf{16, 16};

bool isSet(const Selection &bits, size_t index, bool otherwise = false) {
  return index < bits.size() ? bits[index] != 0 : otherwise;
}

uint32_t signBitOf(Type type) {
  return sizeInBits(type) == 16 ? 0x8000 : 0x80000000;
}

Source sourceFrom(const Operand &operand, Type type) {
  Source source{operand, type, operand.half == Half::High ? highHalf : Field()};
  if (operand.isConstant())
    source.operand = Operand::constant(constantAs(operand, type));
  source.extendsSign = operand.isSignExtended;
  source.cleared = operand.isAbsolute ? signBitOf(type) : 0;
  source.flipped = operand.isNegated ? signBitOf(type) : 0;
  return source;
}

/// Whether its destination is its last source too.
bool accumulates(StringRef name) {
  const StringRef stem = name.drop_front(2).split('_').first;
  return llvm::is_contained({"mac", "fmac", "dot2c", "dot2acc", "dot4c", "dot8c"}, stem);
}

/// What a 16-bit result does to the rest of its register.
bool keepsHighHalf(StringRef name, const Chip &chip) {
  if (chip.generation != 9)
    return chip.generation > 9;
  const StringRef stem = name.drop_front(2).split('_').first;
  return name.starts_with("v_cvt_pk_") || name == "v_add_i16" || name == "v_sub_i16" ||
         (!name.contains("_legacy_") &&
          llvm::is_contained({"mad", "fma", "div", "min3", "max3", "med3", "bitop3", "ashr"},
                             stem));
}

/// Gives the operands their places. `name` is that of the vector instruction.
std::optional<VectorStep> makeStep(StringRef name, Statement &statement, bool clamps,
                                   const Kernel &kernel) {
  const LaneOperation *operation = findLaneOperation(name, clamps, kernel);
  if (!operation)
    return std::nullopt;
  VectorStep step;
  step.operation = *operation;
  step.clamps = clamps;
  step.writesExec = name.starts_with("v_cmpx");
  step.isScalar = statement.name.starts_with("s_") || statement.name.starts_with("v_s_");
  llvm::ArrayRef<Operand> operands = statement.operands;
  if (operation->result != Type::None && !operands.empty())
    step.destination = operands.consume_front();
  if (operation->hasFlag && step.isScalar)
    step.flag.kind = Operand::Kind::Scc;
  else if (operation->hasFlag && !operands.empty() &&
           !(step.writesExec && kernel.chip.generation >= 10))
    step.flag = operands.consume_front();
  for (const Type type : operation->sources) {
    if (type == Type::None)
      break;
    if (type == Type::LaneNumber)
      step.sources.push_back({{}, type, {}});
    else if (!operands.empty())
      step.sources.push_back(sourceFrom(operands.consume_front(), type));
    else if (type == Type::Bit)
      step.sources.push_back(sourceFrom(Operand::scalar(sgpr::vcc, kernel.waveSize / 32), type));
    else if (accumulates(name))
      step.sources.push_back(sourceFrom(step.destination, type));
    else if (name.starts_with("v_bitop3_"))
      step.sources.push_back(
          sourceFrom(Operand::constant(statement.takeNumber("bitop3").value_or(0)), type));
    else if (const Selection signs = statement.takeList("neg_lo"); name.contains("_iu"))
      step.sources.push_back(
          sourceFrom(Operand::constant(isSet(signs, 0) | isSet(signs, 1) << 1), type));
    else
      return std::nullopt;
  }
  if (sizeInBits(operation->result) == 16 && keepsHighHalf(name, kernel.chip)) {
    step.field = step.destination.half == Half::High ? highHalf : lowHalf;
    step.rest = VectorStep::Rest::Kept;
  }
  return operands.empty() ? std::optional(step) : std::nullopt;
}

Field fieldNamed(StringRef name) {
  const unsigned size = name.starts_with("BYTE_") ? 8 : name.starts_with("WORD_") ? 16 : 32;
  return {size == 32 ? 0 : (name.back() - '0') * size, size};
}

/// SDWA names a byte or a half of each operand.
void takeFields(Statement &statement, VectorStep &step) {
  for (size_t index = 0; index < std::min<size_t>(step.sources.size(), 2); ++index)
    if (const auto field = statement.take(index == 0 ? "src0_sel" : "src1_sel"))
      step.sources[index].field = fieldNamed(*field);
  if (const auto field = statement.take("dst_sel")) {
    step.field = fieldNamed(*field);
    step.rest = llvm::StringSwitch<VectorStep::Rest>(statement.take("dst_unused").value_or(""))
                    .Case("UNUSED_PAD", VectorStep::Rest::Zero)
                    .Case("UNUSED_SEXT", VectorStep::Rest::Sign)
                    .Default(VectorStep::Rest::Kept);
  }
  if (const auto byte = statement.takeNumber("byte_sel"))
    step.sources[0].field = {8 * static_cast<unsigned>(*byte), 8};
}

/// op_sel has a bit for the high half of each source, and then one for the destination.
bool takeHalves(Statement &statement, VectorStep &step) {
  const Selection halves = statement.takeList("op_sel");
  for (size_t index = 0; index < halves.size(); ++index) {
    if (!halves[index])
      continue;
    if (index + 1 == halves.size() && sizeInBits(step.operation.result) == 16) {
      step.field = highHalf;
      step.rest = VectorStep::Rest::Kept;
      if (accumulates(statement.name))
        step.sources.back().field = highHalf;
    } else if (index < step.sources.size() && (sizeInBits(step.sources[index].type) == 16 ||
                                               step.sources[index].operand.half == Half::High)) {
      step.sources[index].field = highHalf;
    } else {
      return false;
    }
  }
  return true;
}

/// For the dot products, whose first two sources are pairs.
void takeNegations(Statement &statement, VectorStep &step) {
  const Selection low = statement.takeList("neg_lo"), high = statement.takeList("neg_hi");
  for (size_t index = 0; index < step.sources.size(); ++index) {
    Source &source = step.sources[index];
    if (source.type == Type::Float32)
      source.flipped ^= isSet(low, index) ? 0x80000000 : 0;
    else if (source.type >= Type::Float16Pair)
      source.flipped ^= (isSet(low, index) ? 0x8000 : 0) | (isSet(high, index) ? 0x80000000 : 0);
  }
}

Steps plainSteps(Statement &statement, bool clamps, const Kernel &kernel) {
  StringRef stem = statement.name;
  // The scalar unit's floating-point instructions are the vector unit's, for one lane.
  if (!stem.consume_front("v_s_") && !stem.consume_front("v_dual_") && !stem.consume_front("v_") &&
      !(stem.consume_front("s_") && (stem.contains("_f32") || stem.contains("_f16"))))
    return {};
  std::optional<VectorStep> step = makeStep("v_" + stem.str(), statement, clamps, kernel);
  if (!step || !takeHalves(statement, *step))
    return {};
  if (stem == "cvt_hi_f32_f16")
    step->sources[0].field = highHalf;
  takeFields(statement, *step);
  if (stem.starts_with("dot2"))
    takeNegations(statement, *step);
  step->shift = takeLaneShift(statement, kernel);
  step->factor = static_cast<double>(statement.takeNumber("mul").value_or(1)) /
                 static_cast<double>(statement.takeNumber("div").value_or(1));
  return {*step};
}

/// op_sel_hi says which sources are f16, and op_sel which half they are.
Steps mixedSteps(Statement &statement, bool clamps, const Kernel &kernel) {
  const StringRef name = statement.name;
  const std::string plain =
      name.take_front(StringRef("v_fma_mix").size()).str() + name.take_back(4).str();
  std::optional<VectorStep> step = makeStep(plain, statement, clamps, kernel);
  if (!step)
    return {};
  const Selection halves = statement.takeList("op_sel"), narrow = statement.takeList("op_sel_hi");
  for (size_t index = 0; index < step->sources.size(); ++index) {
    Source &source = step->sources[index];
    source.widens = isSet(narrow, index);
    if (source.widens)
      source.field = isSet(halves, index) ? highHalf : lowHalf;
    if (const Operand &operand = statement.operands[index + 1];
        operand.isConstant() && source.widens)
      source.operand.integer = constantAs(operand, Type::Float16);
  }
  if (name.ends_with("_f16"))
    step->field = name.contains("mixhi") ? highHalf : lowHalf;
  step->shift = takeLaneShift(statement, kernel);
  return {*step};
}

/// The same operation on two halves of a register or, for 32 bits, on two registers.
Steps packedSteps(Statement &statement, bool clamps, const Kernel &kernel) {
  const bool isMove = statement.name == "v_pk_mov_b32";
  const std::string name = "v_" + statement.name.drop_front(StringRef("v_pk_").size()).str();
  const std::array halves = {statement.takeList("op_sel"), statement.takeList("op_sel_hi")};
  const std::array negations = {statement.takeList("neg_lo"), statement.takeList("neg_hi")};
  Steps steps;
  for (unsigned part = 0; part < 2; ++part) {
    Statement own = statement;
    // The move takes each part from another source, and both by op_sel.
    if (isMove)
      own.operands.erase(own.operands.begin() + 2 - part);
    std::optional<VectorStep> step = makeStep(name, own, clamps, kernel);
    if (!step)
      return {};
    const bool isWide = sizeInBits(step->operation.result) == 32;
    for (size_t index = 0; index < step->sources.size(); ++index) {
      Source &source = step->sources[index];
      const bool takesHigh =
          isMove ? isSet(halves[0], part) : isSet(halves[part], index, part == 1);
      source.flipped = isSet(negations[part], index) ? signBitOf(source.type) : 0;
      if (!isWide)
        source.field = takesHigh ? highHalf : lowHalf;
      else if (source.operand.isRegister())
        source.operand.index += takesHigh;
      else if (takesHigh)
        source.operand.integer >>= 32;
      source.operand.count = 1;
    }
    step->destination.index += isWide ? part : 0;
    step->field = isWide ? Field() : part == 0 ? lowHalf : highHalf;
    step->rest = VectorStep::Rest::Kept;
    steps.push_back(*step);
  }
  return steps;
}

Steps stepsOf(Statement &statement, const Kernel &kernel) {
  const StringRef name = statement.name;
  if (!name.starts_with("v_") && !name.starts_with("s_"))
    return {};
  const bool clamps = statement.take("clamp").has_value();
  if (name.starts_with("v_pk_"))
    return packedSteps(statement, clamps, kernel);
  if (name.starts_with("v_fma_mix") || name.starts_with("v_mad_mix"))
    return mixedSteps(statement, clamps, kernel);
  return plainSteps(statement, clamps, kernel);
}

/// Bits 0 to 2 of `which` are for the sources, and bit 3 for the destination.
void runIndexed(VectorStep step, Wave &wave, unsigned which, uint32_t offset) {
  const auto move = [&](Operand &operand, unsigned bit) {
    if (!operand.isVector() || !bitsOf(which, bit, 1))
      return;
    if (uint64_t{operand.index} + offset + operand.count > wave.kernel->vectors)
      wave.fail(FaultKind::Register, "m0 indexes beyond the kernel's vector registers");
    operand.index += offset;
  };
  for (unsigned index = 0; index < std::min<size_t>(step.sources.size(), 3); ++index)
    move(step.sources[index].operand, index);
  move(step.destination, 3);
  if (wave.state == Wave::State::Faulted)
    return;
  VectorStep::Result result;
  step.compute(wave, result);
  step.commit(wave, result);
}

Action actionOf(const Steps &steps) {
  if (steps.size() == 2)
    return [first = steps[0], second = steps[1]](Wave &wave) {
      VectorStep::Result ofFirst, ofSecond;
      first.compute(wave, ofFirst);
      second.compute(wave, ofSecond);
      first.commit(wave, ofFirst);
      second.commit(wave, ofSecond);
    };
  return [step = steps.front()](Wave &wave) {
    if (wave.indexesVectors)
      return runIndexed(step, wave, bitsOf(wave.s[sgpr::m0], 12, 4), wave.s[sgpr::m0] & 0xFF);
    VectorStep::Result result;
    step.compute(wave, result);
    step.commit(wave, result);
  };
}

Action bindSwap(const Statement &statement, const Kernel &kernel) {
  Steps steps;
  for (unsigned first = 0; first < 2; ++first) {
    Statement move = statement;
    std::swap(move.operands[0], move.operands[first]);
    steps.push_back(*makeStep("v_mov" + statement.name.take_back(4).str(), move, false, kernel));
  }
  return actionOf(steps);
}

} // namespace

Action bindVector(Statement &statement, const Kernel &kernel) {
  const StringRef name = statement.name;
  if (name == "v_swap_b32" || name == "v_swap_b16")
    return bindSwap(statement, kernel);
  const Steps steps = stepsOf(statement, kernel);
  if (steps.empty())
    return nullptr;
  if (const StringRef moved = name.split("v_movrel").second.split('_').first; !moved.empty())
    return [step = steps.front(), which = moved.contains('s') | moved.contains('d') << 3](
               Wave &wave) { runIndexed(step, wave, which, wave.s[sgpr::m0]); };
  return actionOf(steps);
}

Action bindDual(Statement &first, Statement &second, const Kernel &kernel) {
  Steps steps = stepsOf(first, kernel);
  llvm::append_range(steps, stepsOf(second, kernel));
  return steps.size() == 2 ? actionOf(steps) : nullptr;
}

} // namespace bcresolve::emulator
