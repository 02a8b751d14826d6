#include "emulator/program.h"

#include "emulator/fault.h"
#include "emulator/instructions/families.h"

namespace bcresolve::emulator {
namespace {

Action faultAction(FaultKind kind, std::string what) {
  return [kind, what = std::move(what)](Wave &wave) { wave.fail(kind, what); };
}

/// Empty if the descriptor covers it.
std::string excessOf(const Operand &operand, const Kernel &kernel) {
  const bool isAccumulator = operand.isVector() && operand.index >= firstAccumulator;
  const unsigned last = operand.index + operand.count - 1 - (isAccumulator ? firstAccumulator : 0);
  const unsigned limit = isAccumulator               ? kernel.accumulators
                         : operand.isVector()        ? kernel.vectors
                         : operand.index < sgpr::vcc ? kernel.scalars
                                                     : sgpr::count;
  if (last < limit)
    return "";
  return (isAccumulator        ? "a"
          : operand.isVector() ? "v"
                               : "s") +
         std::to_string(last) + " is beyond the " + std::to_string(limit) +
         " such registers that the kernel's descriptor asks for";
}

/// They choose how caches treat an access, and the emulator has none.
void takeCacheHints(Statement &statement) {
  for (const char *hint : {"glc", "slc", "dlc", "scc", "nt", "sc0", "sc1", "th", "scope", "nv"})
    statement.take(hint);
}

Action bindOne(Statement &statement, const Kernel &kernel) {
  for (const auto bind : {bindControl, bindScalar, bindScalarLoad, bindVectorMemory, bindLds,
                          bindCrossLane, bindMatrix, bindVector})
    if (Action action = bind(statement, kernel))
      return action;
  return nullptr;
}

} // namespace

void Program::decode(Instruction &instruction) const {
  constexpr uint64_t longestInstruction = 20;
  const uint64_t address = instruction.address;
  const Range *range = kernel.memory.find(address, 4);
  if (!range || address % 4 != 0) {
    instruction.action =
        faultAction(FaultKind::Memory, "a jump to " + hex(address) + ", where there is no code");
    return;
  }
  const std::string_view bytes(
      pointerTo(address), std::min(longestInstruction, range->address + range->size - address));
  uint32_t word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  unsigned size = 0;
  std::tie(instruction.text, size) = disassemble(bytes, kernel);
  instruction.end = address + size;
  if (size == 0) {
    instruction.action = faultAction(FaultKind::InvalidInstruction,
                                     hex(word) + " starts no instruction of " + kernel.chip.name);
    return;
  }

  const auto [firstText, secondText] = llvm::StringRef(instruction.text).split(" :: ");
  Statement first = parseStatement(firstText, kernel), second = parseStatement(secondText, kernel);
  first.address = address;
  first.size = size;
  first.word = word;
  instruction.action =
      secondText.empty() ? bindOne(first, kernel) : bindDual(first, second, kernel);
  takeCacheHints(first);
  if (!instruction.action || !first.modifiers.empty() || !second.modifiers.empty())
    instruction.action =
        faultAction(FaultKind::UnsupportedInstruction,
                    "the emulator lacks " + std::string(instruction.action ? "this form of " : "") +
                        first.name.str() + (secondText.empty() ? "" : " or " + second.name.str()));
  for (const Statement *statement : {&first, &second})
    for (const Operand &operand : statement->operands) {
      if (!operand.isRegister())
        continue;
      if (std::string excess = excessOf(operand, kernel); !excess.empty())
        instruction.action = faultAction(FaultKind::Register, std::move(excess));
      else if (!operand.isLoaded)
        instruction.registers.push_back(operand);
    }
}

const Instruction &Program::at(uint64_t address) {
  const std::lock_guard lock(mutex);
  const auto [place, isNew] = instructions.try_emplace(address);
  if (isNew) {
    place->second.address = address;
    decode(place->second);
  }
  return place->second;
}

} // namespace bcresolve::emulator
