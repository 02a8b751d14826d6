#include "os/records.h"

#include <llvm/ADT/Twine.h>

namespace bcresolve {

constexpr llvm::StringLiteral endMark = "end 0\n\n";

std::optional<Records> Records::parse(StringRef bytes) {
  // A reader tries after each piece that arrives, so the usual failure must be cheap.
  if (!endsWith(bytes, endMark))
    return std::nullopt;
  Records parsed;
  while (!bytes.empty()) {
    const auto [header, rest] = bytes.split('\n');
    const auto [name, sizeText] = header.split(' ');
    size_t size = 0;
    if (sizeText.getAsInteger(10, size) || size >= rest.size() || rest[size] != '\n')
      return std::nullopt;
    bytes = rest.drop_front(size + 1);
    if (name == "end")
      return bytes.empty() ? std::optional(std::move(parsed)) : std::nullopt;
    parsed.records_.emplace_back(name, rest.take_front(size));
  }
  return std::nullopt;
}

std::string Records::serialise() const {
  std::string bytes;
  for (const auto &[name, value] : records_)
    bytes += frame(name, value);
  return bytes.append(endMark);
}

std::string Records::frame(StringRef name, StringRef value) {
  return (name + " " + llvm::Twine(value.size()) + "\n" + value + "\n").str();
}

Records &Records::add(StringRef name, std::string value) {
  records_.emplace_back(name, std::move(value));
  return *this;
}

std::vector<std::string> Records::all(StringRef name) const {
  std::vector<std::string> values;
  for (const auto &[recordName, value] : records_)
    if (recordName == name)
      values.push_back(value);
  return values;
}

const std::string *Records::first(StringRef name) const {
  for (const auto &[recordName, value] : records_)
    if (recordName == name)
      return &value;
  return nullptr;
}

StringRef Records::valueOf(StringRef name) const {
  const std::string *value = first(name);
  return value ? StringRef(*value) : StringRef();
}

} // namespace bcresolve
