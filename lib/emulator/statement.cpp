#include "emulator/statement.h"

#include <llvm-c/Disassembler.h>
#include <llvm/ADT/StringExtras.h>

#include <mutex>

// llvm-c/Target.h would declare every back end's.
extern "C" {
void LLVMInitializeAMDGPUTargetInfo();
void LLVMInitializeAMDGPUTargetMC();
void LLVMInitializeAMDGPUDisassembler();
}

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;

bool unwrap(StringRef &text, StringRef opening, StringRef closing) {
  StringRef inside = text;
  if (!inside.consume_front(opening) || !inside.consume_back(closing))
    return false;
  text = inside;
  return true;
}

/// "7" or "[4:7]", and then ".l" or ".h".
std::optional<Operand> parseRegisters(StringRef text, Operand::Kind kind, unsigned base) {
  Operand operand{kind};
  operand.half = text.consume_back(".l")   ? Half::Low
                 : text.consume_back(".h") ? Half::High
                                           : Half::Both;
  unwrap(text, "[", "]");
  const auto [first, last] = text.split(':');
  unsigned end = 0;
  if (first.getAsInteger(10, operand.index) || (last.empty() ? first : last).getAsInteger(10, end))
    return std::nullopt;
  operand.count = end - operand.index + 1;
  operand.index += base;
  return operand;
}

std::optional<Operand> parseNamedOperand(StringRef text, const Kernel &kernel) {
  if (text == "null" || text == "off")
    return Operand();
  if (text == "src_scc")
    return Operand{Operand::Kind::Scc};
  if (text == "m0")
    return Operand::scalar(sgpr::m0, 1);
  if (text == "src_shared_base")
    return Operand::constant(kernel.dispatch->sharedBase);
  if (text == "src_private_base")
    return Operand::constant(kernel.dispatch->privateBase);
  const bool isHigh = text.consume_back("_hi"), isHalf = isHigh || text.consume_back("_lo");
  for (const auto &[name, index] :
       {std::pair("vcc", sgpr::vcc), std::pair("exec", sgpr::exec),
        std::pair("flat_scratch", sgpr::flatScratch), std::pair("xnack_mask", sgpr::xnackMask)})
    if (text == name)
      return Operand::scalar(index + isHigh, isHalf ? 1 : 2);
  return std::nullopt;
}

std::optional<Operand> parseBareOperand(StringRef text, const Kernel &kernel) {
  if (llvm::isDigit(text.ltrim('-').empty() ? ' ' : text.ltrim('-').front())) {
    if (Operand inlined{Operand::Kind::Float}; text.contains('.'))
      return text.getAsDouble(inlined.number) ? std::nullopt : std::optional(inlined);
    const bool isNegative = text.consume_front("-");
    uint64_t value = 0;
    if (text.getAsInteger(0, value))
      return std::nullopt;
    return Operand::constant(isNegative ? 0 - value : value);
  }
  if (std::optional<Operand> named = parseNamedOperand(text, kernel))
    return named;
  if (text.consume_front("ttmp"))
    return parseRegisters(text, Operand::Kind::Scalar, sgpr::trapTemporaries);
  if (text.consume_front("s"))
    return parseRegisters(text, Operand::Kind::Scalar, 0);
  const bool isAccumulator = text.consume_front("a");
  if (isAccumulator || text.consume_front("v"))
    return parseRegisters(text, Operand::Kind::Vector, isAccumulator ? firstAccumulator : 0);
  return std::nullopt;
}

std::optional<Operand> parseOperand(StringRef text, const Kernel &kernel) {
  // A minus before a digit belongs to the number.
  const bool isNegated = unwrap(text, "neg(", ")") ||
                         (text.size() > 1 && !llvm::isDigit(text[1]) && text.consume_front("-"));
  const bool isAbsolute = unwrap(text, "|", "|");
  const bool isSignExtended = unwrap(text, "sext(", ")");
  unwrap(text, "lit(", ")");
  std::optional<Operand> operand = parseBareOperand(text, kernel);
  if (operand) {
    operand->isNegated = isNegated;
    operand->isAbsolute = isAbsolute;
    operand->isSignExtended = isSignExtended;
  }
  return operand;
}

/// Up to a comma or a space outside brackets.
StringRef takeWord(StringRef &text) {
  text = text.ltrim(", \t");
  size_t end = 0;
  for (int depth = 0; end < text.size() && (depth > 0 || (text[end] != ',' && text[end] != ' '));
       ++end)
    depth += StringRef("([").contains(text[end]) - StringRef(")]").contains(text[end]);
  const StringRef word = text.take_front(end);
  text = text.drop_front(end);
  return word;
}

} // namespace

Operand Operand::scalar(unsigned index, unsigned count) {
  Operand operand{Kind::Scalar};
  operand.index = index;
  operand.count = count;
  return operand;
}

Operand Operand::constant(uint64_t value) {
  Operand operand{Kind::Integer};
  operand.integer = value;
  return operand;
}

std::optional<StringRef> Statement::take(StringRef key) {
  auto *found = llvm::find_if(modifiers, [&](const auto &each) { return each.first == key; });
  if (found == modifiers.end())
    return std::nullopt;
  const StringRef value = found->second;
  modifiers.erase(found);
  return value;
}

std::optional<int64_t> Statement::takeNumber(StringRef key) {
  int64_t number = 0;
  const std::optional<StringRef> value = take(key);
  if (value && value->getAsInteger(0, number))
    modifiers.emplace_back(key, *value);
  return value ? std::optional(number) : std::nullopt;
}

llvm::SmallVector<unsigned, 8> Statement::takeList(StringRef key) {
  llvm::SmallVector<unsigned, 8> digits;
  for (const char each : take(key).value_or(""))
    if (llvm::isDigit(each))
      digits.push_back(each - '0');
  return digits;
}

Statement parseStatement(StringRef text, const Kernel &kernel) {
  Statement statement;
  statement.name = takeWord(text);
  for (const char *encoding : {"_dpp", "_sdwa", "_e32", "_e64"})
    statement.name.consume_back(encoding);
  for (StringRef word = takeWord(text); !word.empty(); word = takeWord(text)) {
    if (const std::optional<Operand> operand = parseOperand(word, kernel)) {
      statement.operands.push_back(*operand);
      continue;
    }
    const size_t end = std::min(word.find_first_of(":("), word.size());
    StringRef value = word.drop_front(end);
    if (!value.consume_front(":"))
      unwrap(value, "(", ")");
    statement.modifiers.emplace_back(word.take_front(end), value);
  }
  return statement;
}

std::pair<std::string, unsigned> disassemble(std::string_view bytes, const Kernel &kernel) {
  // Making one takes longer than most dispatches, so they are kept, and never destroyed.
  static std::mutex mutex;
  static auto &disassemblers =
      *new std::map<std::pair<std::string, unsigned>, LLVMDisasmContextRef>;
  const std::lock_guard lock(mutex);
  LLVMDisasmContextRef &disassembler = disassemblers[{kernel.chip.name, kernel.waveSize}];
  if (!disassembler) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    // Without the second, the high half of a register would be spelt as another register.
    const std::string features = "+wavefrontsize" + std::to_string(kernel.waveSize) +
                                 (kernel.chip.generation >= 11 ? ",+real-true16" : "");
    disassembler = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", kernel.chip.name.c_str(),
                                               features.c_str(), nullptr, 0, nullptr, nullptr);
  }
  std::vector<uint8_t> copy(bytes.begin(), bytes.end());
  char text[512] = "";
  const size_t size =
      LLVMDisasmInstruction(disassembler, copy.data(), copy.size(), 0, text, sizeof text);
  // LLVM remarks in a comment on an operand that cannot be.
  const StringRef trimmed = StringRef(text).trim();
  return {trimmed.str(), trimmed.contains("/*") ? 0 : size};
}

} // namespace bcresolve::emulator
