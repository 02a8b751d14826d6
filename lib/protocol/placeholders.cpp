#include "protocol/placeholders.h"

#include "link/foreign_symbols.h"

namespace bcresolve {

std::string placeholder(size_t index) {
  return compose("{0}{1}_", placeholderPrefix, index);
}

std::string restoreNames(StringRef text, ArrayRef<std::string> names) {
  std::string restored;
  for (size_t at = 0; (at = text.find(placeholderPrefix)) != StringRef::npos;) {
    const size_t end = at + placeholderPrefix.size();
    StringRef rest = text.substr(end);
    size_t index = 0;
    const bool isOne =
        !rest.consumeInteger(10, index) && index < names.size() && rest.consume_front("_");
    restored += text.take_front(isOne ? at : end).str() + (isOne ? names[index] : "");
    text = isOne ? rest : text.substr(end);
  }
  return restored + text.str();
}

Diagnostic restoreNames(Diagnostic diagnostic, ArrayRef<std::string> names) {
  std::vector<std::string> readable;
  for (const std::string &name : names)
    readable.push_back(readableName(name));
  for (std::string *text : {&diagnostic.message, &diagnostic.fix})
    *text = restoreNames(*text, readable);
  for (Note &note : diagnostic.notes)
    note.text = restoreNames(note.text, readable);
  return diagnostic;
}

} // namespace bcresolve
