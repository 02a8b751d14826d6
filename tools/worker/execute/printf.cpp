#include "worker/execute/printf.h"

#include "protocol/launch_layout.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <map>

namespace bcresolve::worker {
namespace {

/// The bytes of the next argument; empty if there is none.
using NextArgument = llvm::function_ref<StringRef(bool isString)>;

StringRef take(StringRef &bytes, size_t count) {
  const StringRef taken = bytes.take_front(count);
  bytes = bytes.drop_front(taken.size());
  return taken;
}

uint64_t wordOf(StringRef bytes) {
  uint64_t word = 0;
  llvm::copy(bytes.take_front(sizeof word), reinterpret_cast<char *>(&word));
  return word;
}

StringRef untilNull(StringRef bytes) {
  return bytes.split('\0').first;
}

double realOf(StringRef bytes) {
  const llvm::fltSemantics &format = bytes.size() == 2   ? llvm::APFloat::IEEEhalf()
                                     : bytes.size() == 4 ? llvm::APFloat::IEEEsingle()
                                                         : llvm::APFloat::IEEEdouble();
  return llvm::APFloat(
             format, llvm::APInt(llvm::APFloat::getSizeInBits(format), wordOf(bytes), false, true))
      .convertToDouble();
}

/// What follows a '%'.
struct Conversion {
  std::string flags;
  int width = 0, precision = -1;
  /// OpenCL's, as in "%v4f".
  unsigned lanes = 1;
  unsigned integerBits = 32;
  char letter = 0;

  static Conversion read(StringRef &format, NextArgument next) {
    const auto number = [&] {
      int64_t value = 0;
      if (format.consume_front("*"))
        value = static_cast<int32_t>(wordOf(next(false)));
      else
        take(format, format.find_first_not_of("0123456789")).getAsInteger(10, value);
      return static_cast<int>(
          std::clamp<int64_t>(value, -LAUNCH_MAX_OUTPUT_BYTES, LAUNCH_MAX_OUTPUT_BYTES));
    };
    Conversion conversion;
    conversion.flags = take(format, format.find_first_not_of("-+ #0")).str();
    conversion.width = number();
    if (format.consume_front("."))
      conversion.precision = number();
    if (format.consume_front("v"))
      conversion.lanes = std::clamp(number(), 1, 16);
    const StringRef length = take(format, format.find_first_not_of("hlLjzt"));
    if (!length.empty() && length != "hl")
      conversion.integerBits = length == "hh" ? 8 : length == "h" ? 16 : 64;
    conversion.letter = static_cast<char>(wordOf(take(format, 1)));
    return conversion;
  }

  template <typename Value> void print(const char *length, Value value, std::string &output) const {
    const std::string pattern = "%" + flags + "*.*" + length + letter;
    llvm::raw_string_ostream(output) << llvm::format(pattern.c_str(), width, precision, value);
  }

  void printLane(StringRef bytes, std::string &output) const {
    const uint64_t word = wordOf(bytes);
    if (letter == 'd' || letter == 'i')
      print("ll", static_cast<long long>(llvm::SignExtend64(word, integerBits)), output);
    else if (StringRef("ouxX").contains(letter))
      print("ll", static_cast<unsigned long long>(word & llvm::maxUIntN(integerBits)), output);
    else if (letter == 'c')
      print("", static_cast<int>(word), output);
    else if (letter == 's')
      print("", untilNull(bytes).str().c_str(), output);
    else if (letter == 'p')
      print("", llvm::bit_cast<void *>(word), output);
    else if (letter != 'n')
      print("", realOf(bytes), output);
  }
};

void printFormatted(StringRef format, NextArgument next, std::string &output) {
  while (output.size() <= LAUNCH_MAX_OUTPUT_BYTES) {
    output += take(format, format.find('%'));
    const StringRef start = format;
    if (!format.consume_front("%"))
      return;
    const Conversion conversion = Conversion::read(format, next);
    const bool takesArgument = StringRef("diouxXcspnfFeEgGaA").contains(conversion.letter);
    StringRef bytes = takesArgument ? next(conversion.letter == 's') : "";
    if (bytes.empty()) {
      output += conversion.letter == '%' ? "%" : start.drop_back(format.size());
      continue;
    }
    // A vector of three takes the room of four.
    const size_t laneSize = bytes.size() / llvm::PowerOf2Ceil(conversion.lanes);
    for (unsigned lane = 0; lane < conversion.lanes; ++lane) {
      output += lane > 0 ? "," : "";
      conversion.printLane(take(bytes, laneSize), output);
    }
  }
}

StringRef takeWords(StringRef &words, bool isString) {
  return take(words, isString ? llvm::alignTo(untilNull(words).size() + 1, 8) : 8);
}

void printWords(StringRef format, StringRef words, std::string &output) {
  printFormatted(format, [&](bool isString) { return takeWords(words, isString); }, output);
}

/// Each starts with its size and two flags, of which the second says that a hash stands for the
/// format. The metadata has "0:0:HASH,FORMAT".
bool printHipRecords(StringRef records, ArrayRef<std::string> formats, std::string &output) {
  std::map<uint64_t, StringRef> byHash;
  for (StringRef entry : formats)
    if (uint64_t hash = 0; entry.consume_front("0:0:") && !entry.consumeInteger(16, hash))
      byHash[hash] = entry.substr(1);
  while (!records.empty()) {
    const uint64_t control = wordOf(take(records, 4)), size = control >> 2;
    if (size < 4 || size - 4 > records.size())
      return false;
    StringRef record = take(records, size - 4);
    if (!(control & 2)) {
      printMessage(record, output);
      continue;
    }
    const auto format = byHash.find(wordOf(take(record, 8)));
    if (format == byHash.end())
      return false;
    printWords(format->second, record, output);
  }
  return true;
}

std::string unescaped(StringRef text) {
  constexpr llvm::StringLiteral letters = "abfnrv", controls = "\a\b\f\n\r\v";
  std::string plain;
  while (!text.empty()) {
    if (text.consume_front("\\72"))
      plain += ':';
    else if (text.size() > 1 && text[0] == '\\' && letters.contains(text[1]))
      plain += controls[letters.find(take(text, 2)[1])];
    else
      plain += take(text, 1);
  }
  return plain;
}

/// Each starts with its format's number. The metadata has "NUMBER:COUNT:SIZE:...:FORMAT".
bool printOpenClRecords(StringRef records, ArrayRef<std::string> formats, std::string &output) {
  struct Format {
    std::vector<uint64_t> sizes;
    std::string text;
  };
  std::map<uint64_t, Format> byNumber;
  for (StringRef entry : formats) {
    const auto field = [&] {
      uint64_t value = 0;
      entry.consumeInteger(10, value);
      entry.consume_front(":");
      return value;
    };
    Format &format = byNumber[field()];
    for (uint64_t count = std::min<uint64_t>(field(), entry.size()); count > 0; --count)
      format.sizes.push_back(field());
    format.text = unescaped(entry);
  }
  while (!records.empty()) {
    const auto format = byNumber.find(wordOf(take(records, 4)));
    if (format == byNumber.end())
      return false;
    std::vector<StringRef> arguments;
    for (const uint64_t size : format->second.sizes)
      arguments.push_back(take(records, size));
    size_t used = 0;
    const auto next = [&](bool) { return used < arguments.size() ? arguments[used++] : ""; };
    printFormatted(format->second.text, next, output);
  }
  return true;
}

} // namespace

void printMessage(StringRef message, std::string &output) {
  const StringRef format = untilNull(takeWords(message, true));
  printWords(format, message, output);
}

bool printRecords(StringRef records, ArrayRef<std::string> formats, std::string &output) {
  const bool isHip = llvm::all_of(formats, [](StringRef each) { return startsWith(each, "0:"); });
  return (isHip ? printHipRecords : printOpenClRecords)(records, formats, output);
}

} // namespace bcresolve::worker
