#include "process.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <stdexcept>

namespace bcresolve::test {
namespace {

bool collect(const llvm::json::Value &value, llvm::StringRef path, Words &found) {
  if (path.empty()) {
    const auto text = value.getAsString();
    found.push_back(text ? text->str() : llvm::formatv("{0}", value).str());
    return true;
  }
  const auto [key, rest] = path.split('.');
  if (const llvm::json::Object *object = value.getAsObject())
    return object->get(key) && collect(*object->get(key), rest, found);
  const llvm::json::Array *array = value.getAsArray();
  if (!array)
    return false;
  if (size_t index = 0; !key.getAsInteger(10, index))
    return index < array->size() && collect((*array)[index], rest, found);
  for (const llvm::json::Value &element : *array)
    if (key != "*" || !collect(element, rest, found))
      return false;
  return true;
}

} // namespace

Words jsonValues(const std::string &document, const std::string &path) {
  const auto parsed = llvm::expectedToOptional(llvm::json::parse(document));
  Words found;
  if (!parsed || !collect(*parsed, path, found))
    throw std::runtime_error("no JSON value " + path + " in:\n" + document.substr(0, 1500));
  return found;
}

std::string Outcome::json(const std::string &path) const {
  return jsonValues(out, path).at(0);
}

Words Outcome::jsonAll(const std::string &path) const {
  return jsonValues(out, path);
}

} // namespace bcresolve::test
