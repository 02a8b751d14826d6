// Small string helpers that behave the same on every supported LLVM.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <optional>
#include <string>
#include <vector>

namespace bcresolve {

using llvm::ArrayRef;
using llvm::StringRef;

// Not "format" and "split": argument-dependent lookup would find LLVM's functions of those names.
template <typename... Values> std::string compose(const char *pattern, const Values &...values) {
  return llvm::formatv(pattern, values...).str();
}

// StringRef's own methods were renamed between LLVM 15 and 19.
inline bool startsWith(StringRef text, StringRef prefix) {
  return text.consume_front(prefix);
}
inline bool endsWith(StringRef text, StringRef suffix) {
  return text.consume_back(suffix);
}

inline bool isOneOf(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

inline constexpr llvm::StringLiteral byteOrderMark = "\xEF\xBB\xBF";

std::vector<StringRef> splitAt(StringRef text, char separator);

/// The non-empty lines of a text file, trimmed, whatever its line ends and byte order mark.
std::vector<StringRef> textLines(StringRef contents);

std::optional<unsigned> parseUnsigned(StringRef text, unsigned radix = 10);

/// "a", "a and b", "a, b and c".
std::string listInWords(ArrayRef<std::string> items, StringRef conjunction = "and");

/// With control characters spelt out, as in \n and \x1b.
std::string escapeControls(StringRef text);

/// Quotes what a user typed, with control characters made visible and excess length cut.
std::string quote(StringRef text);

/// One word for a POSIX shell; quoted only where it must be.
std::string shellWord(StringRef text);
/// The same for a message: control characters are spelt out, in the shell's $'...'.
std::string visibleShellWord(StringRef text);

/// Orders names so that runs of digits compare as numbers: "7.9" comes before "7.14".
bool versionLess(StringRef left, StringRef right);

/// The candidate that `text` is most likely a slip for, if any is near enough.
std::optional<std::string> closestSpelling(StringRef text, ArrayRef<StringRef> candidates);

} // namespace bcresolve
