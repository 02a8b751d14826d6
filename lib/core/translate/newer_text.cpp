#include "translate/newer_text.h"

#include "llvm_versions/denormal_modes.h"
#include "search/bitcode_summary.h"
#include "translate/intrinsic_names.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Regex.h>

namespace bcresolve {
namespace {

using llvm::APFloat;
using llvm::APInt;

bool isWordCharacter(char character) {
  return llvm::isAlnum(character) || StringRef("-+._$%@!#^\\").contains(character);
}

const llvm::fltSemantics *floatTypeNamed(StringRef word) {
  return llvm::StringSwitch<const llvm::fltSemantics *>(word)
      .Case("half", &APFloat::IEEEhalf())
      .Case("bfloat", &APFloat::BFloat())
      .Case("float", &APFloat::IEEEsingle())
      .Case("double", &APFloat::IEEEdouble())
      .Case("fp128", &APFloat::IEEEquad())
      .Default(nullptr);
}

/// The hexadecimal form that every release reads.
std::string oldSpelling(const APFloat &value) {
  const llvm::fltSemantics *type = &value.getSemantics();
  const APInt bits = value.bitcastToAPInt();
  uint64_t word = bits.getRawData()[0];
  if (bits.getBitWidth() == 16)
    return compose("0x{0}{1:X-4}", type == &APFloat::BFloat() ? "R" : "H", word);
  if (bits.getBitWidth() == 128)
    return compose("0xL{0:X-16}{1:X-16}", word, bits.getRawData()[1]);
  // A float is written as the double of the same value. Converting a NaN would make it quiet.
  if (bits.getBitWidth() == 32)
    word = value.isNaN() ? (word >> 31) << 63 | uint64_t{0x7FF} << 52 | (word & 0x7FFFFF) << 29
                         : APFloat(double{value.convertToFloat()}).bitcastToAPInt().getZExtValue();
  return compose("0x{0:X-16}", word);
}

/// From "preservesign" or "preservesign|ieee"; empty if it is neither.
std::string oldDenormalMode(StringRef mode) {
  const auto name = [](StringRef word) {
    return llvm::StringSwitch<StringRef>(word.trim())
        .Case("ieee", "ieee")
        .Case("dynamic", "dynamic")
        .Case("preservesign", "preserve-sign")
        .Case("positivezero", "positive-zero")
        .Default("");
  };
  const StringRef results = name(mode.split('|').first);
  const StringRef inputs = mode.contains('|') ? name(mode.split('|').second) : results;
  return results.empty() || inputs.empty() ? "" : compose("{0},{1}", results, inputs);
}

std::optional<std::string> oldDenormalAttributes(StringRef modes) {
  std::string attributes;
  for (StringRef part : splitAt(modes, ',')) {
    part = part.trim();
    const StringRef key = part.consume_front("float:") ? denormalF32Key : denormalKey;
    const std::string mode = oldDenormalMode(part);
    if (mode.empty())
      return std::nullopt;
    attributes += compose(R"( "{0}"="{1}")", key, mode);
  }
  return attributes;
}

class Respeller {
public:
  explicit Respeller(StringRef text) : rest_(text) {}

  RespeltText run() {
    while (!rest_.empty()) {
      if (rest_.front() == ';')
        result_.text += take(rest_.find('\n'));
      else if (rest_.front() == '"')
        copyString();
      else if (isWordCharacter(rest_.front()))
        copyWord();
      else
        result_.text += take(1);
    }
    return std::move(result_);
  }

private:
  StringRef take(size_t count) {
    const StringRef taken = rest_.take_front(count);
    rest_ = rest_.drop_front(taken.size());
    return taken;
  }

  /// What stands in the brackets that follow, if some do.
  StringRef takeBrackets() {
    if (!rest_.consume_front("("))
      return "";
    const StringRef inside = take(rest_.find_first_of(")\n"));
    rest_.consume_front(")");
    return inside;
  }

  void copyString() {
    const size_t end = rest_.find('"', 1);
    const StringRef text = take(end == StringRef::npos ? end : end + 1);
    // One "module asm" now heads any number of lines.
    if (previous_ == "asm" && beforePrevious_ == "module" && std::exchange(hasAsmLine_, true))
      result_.text += "module asm ";
    result_.text += text;
    const unsigned clang = majorVersionIn(text.split("clang version ").second);
    result_.isFromLaterLlvm |=
        (previous_ == "triple" && startsWith(text, "\"amdgpu")) || clang > LLVM_VERSION_MAJOR;
    result_.isFromEarlierLlvm |= clang != 0 && clang < LLVM_VERSION_MAJOR;
  }

  void copyWord() {
    const StringRef word = take(rest_.find_if_not(isWordCharacter));
    const StringRef afterWord = rest_;
    const std::optional<std::string> respelt = respell(word);
    if (!respelt)
      rest_ = afterWord;
    result_.text += respelt.value_or(word.str());
    hasAsmLine_ = false;
    if (!respelt || !respelt->empty())
      beforePrevious_ = std::exchange(previous_, word);
  }

  std::optional<std::string> respell(StringRef word) {
    if (startsWith(rest_, ":"))
      return respellLocation(word);
    if (const llvm::fltSemantics *type = floatTypeNamed(word)) {
      floatType_ = type;
      return std::nullopt;
    }
    // There "inf" and "qnan" are classes, not numbers.
    if (word == "nofpclass" && startsWith(rest_, "("))
      return compose("nofpclass({0})", takeBrackets());
    if (const std::optional<APFloat> value = readFloat(word))
      return oldSpelling(*value);
    // An earlier LLVM's name for the same number.
    if (word == "DW_CC_LLVM_OpenCLKernel")
      return "DW_CC_LLVM_DeviceKernel";
    if (word == "denormal_fpenv") {
      result_.isFromLaterLlvm = true;
      return oldDenormalAttributes(takeBrackets());
    }
    // These only allow or steer an optimisation.
    const bool isNewFlag =
        llvm::is_contained<StringRef>({"uitofp", "sitofp"}, previous_) &&
        llvm::is_contained<StringRef>(
            {"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast"}, word);
    if (isNewFlag || llvm::is_contained<StringRef>({"flatten", "nooutline", "prefalign"}, word) ||
        (word == "dead_on_return" && startsWith(rest_, "("))) {
      result_.isFromLaterLlvm = true;
      takeBrackets();
      return "";
    }
    result_.isFromLaterLlvm |= llvm::is_contained<StringRef>(
                                   {"noipa", "elementwise", "fmaximumnum", "fminimumnum"}, word) ||
                               (word.consume_front("b") && parseUnsigned(word));
    return std::nullopt;
  }

  /// In memory(...), one name now stands for both of the target's locations.
  std::optional<std::string> respellLocation(StringRef word) {
    const StringRef access = rest_.take_front(rest_.find_first_of(",)\n"));
    if (word != "target_mem" ||
        !llvm::is_contained<StringRef>({": none", ": read", ": write", ": readwrite"}, access))
      return std::nullopt;
    result_.isFromLaterLlvm = true;
    return compose("target_mem0{0}, target_mem1", access);
  }

  /// An operand has the last floating-point type that was named before it.
  std::optional<APFloat> readFloat(StringRef word) {
    if (!floatType_)
      return std::nullopt;
    const unsigned width = APFloat::getSizeInBits(*floatType_);
    StringRef name = word;
    const bool isNegative = name.consume_front("-");
    name.consume_front("+");
    APInt bits(width, 0);
    if (startsWith(word, "f0x") && word.size() == 3 + width / 4 &&
        !word.drop_front().getAsInteger(0, bits)) {
      result_.isFromLaterLlvm = true;
      return APFloat(*floatType_, bits.zextOrTrunc(width));
    }
    if (llvm::is_contained<StringRef>({"inf", "qnan"}, name) ||
        (llvm::is_contained<StringRef>({"nan", "snan"}, name) &&
         !takeBrackets().getAsInteger(0, bits))) {
      result_.isFromLaterLlvm = true;
      return name == "inf"    ? APFloat::getInf(*floatType_, isNegative)
             : name == "snan" ? APFloat::getSNaN(*floatType_, isNegative, &bits)
                              : APFloat::getQNaN(*floatType_, isNegative, &bits);
    }
    // A decimal used to have to be exact, and is now rounded to its type.
    APFloat value(*floatType_);
    if (!name.contains('.') || !llvm::isDigit(name.front()) ||
        llvm::errorToBool(
            value.convertFromString(word, APFloat::rmNearestTiesToEven).takeError()) ||
        value.isInfinity())
      return std::nullopt;
    return value;
  }

  StringRef rest_;
  RespeltText result_;
  /// The last words that were kept.
  StringRef previous_, beforePrevious_;
  bool hasAsmLine_ = false;
  const llvm::fltSemantics *floatType_ = nullptr;
};

StringRef withoutLeadingComments(StringRef text) {
  for (text = text.ltrim(); startsWith(text, ";") || startsWith(text, "/*"); text = text.ltrim())
    text = text.split(text.front() == ';' ? "\n" : "*/").second;
  return text;
}

bool endsInString(StringRef text) {
  return text.substr(text.rfind('\n') + 1).count('"') % 2 == 1;
}

} // namespace

RespeltText respellNewerText(StringRef text) {
  return Respeller(text).run();
}

std::string disguiseMistakenIntrinsics(StringRef text) {
  std::string result = text.str();
  for (size_t at = text.find("llvm."); at != StringRef::npos; at = text.find("llvm.", at + 1)) {
    StringRef before = text.take_front(at);
    const StringRef name = text.substr(at).take_while(isWordCharacter);
    StringRef after = text.substr(at + name.size());
    const bool isQuoted = before.consume_back("\"");
    const bool isFunction = endsWith(before, "@") && (!isQuoted || after.consume_front("\"")) &&
                            startsWith(withoutLeadingComments(after), "(");
    if (isFunction && isMistakenForIntrinsic(name) && !endsInString(before))
      result.replace(at, name.size(), disguiseIntrinsic(name));
  }
  return result;
}

bool isDebugLine(StringRef line) {
  StringRef node = line.split(" = ").second;
  node.consume_front("distinct ");
  return startsWith(line.ltrim(), "#dbg_") || startsWith(line, "!llvm.dbg.cu ") ||
         (startsWith(line, "!") && startsWith(node, "!DI"));
}

std::string withoutDebugInfo(StringRef text) {
  const llvm::Regex attachment(",? !(dbg|DIAssignID) ![0-9]+");
  std::string stripped;
  for (const StringRef line : splitAt(text, '\n')) {
    if (!isDebugLine(line))
      stripped += attachment.sub("", attachment.sub("", line));
    // Other metadata may refer to the node.
    else if (line.size() > 1 && llvm::isDigit(line[1]))
      stripped += line.split(" = ").first.str() + " = !{}";
    stripped += '\n';
  }
  return stripped;
}

} // namespace bcresolve
