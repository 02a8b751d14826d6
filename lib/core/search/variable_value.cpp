#include "search/variable_value.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {
namespace {

void addSlip(std::vector<std::string> &slips, const char *slip) {
  if (!llvm::is_contained(slips, slip))
    slips.emplace_back(slip);
}

StringRef unwrap(StringRef text, std::vector<std::string> &slips) {
  if (text.trim() != text)
    addSlip(slips, text.contains('\r') ? "ends in a carriage return" : "has stray white space");
  text = text.trim();
  if (text.size() >= 2 && text.front() == text.back() && StringRef("\"'").contains(text.front())) {
    addSlip(slips, "has its quotes inside the value");
    return unwrap(text.drop_front().drop_back(), slips);
  }
  return text;
}

std::string expandHome(const System &system, StringRef text, std::vector<std::string> &slips) {
  std::string path = system.expandHome(text);
  if (path != text)
    addSlip(slips, "names the home folder in a way that only a shell understands");
  return path;
}

} // namespace

VariableValue readPathVariable(const System &system, StringRef value) {
  VariableValue result;
  if (!value.empty() && system.exists(value)) {
    result.paths.push_back(system.absolute(value));
    return result;
  }
  const StringRef whole = unwrap(value, result.slips);
  std::vector<StringRef> entries = {whole};
  for (char separator : {':', ';'})
    if (entries.size() == 1 && whole.contains(separator) && !system.exists(whole)) {
      entries = splitAt(whole, separator);
      addSlip(result.slips, "is a list where other tools expect one folder");
    }
  for (StringRef entry : entries) {
    const std::string path = expandHome(system, unwrap(entry, result.slips), result.slips);
    if (!path.empty())
      result.paths.push_back(system.absolute(path));
  }
  return result;
}

} // namespace bcresolve
