#include "json_document.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace bcresolve::cli {
namespace {

namespace json = llvm::json;

constexpr int schemaVersion = 1;

json::Value text(llvm::StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

/// Empty if the library ran out of memory while making `source`.
json::Object parseObject(llvm::StringRef source) {
  std::optional<json::Value> value = llvm::expectedToOptional(json::parse(source));
  return value && value->getAsObject() ? std::move(*value->getAsObject()) : json::Object();
}

void writeAll(json::OStream &document, const std::vector<std::string> &sources) {
  // As a tree, a report takes fifty times its size. Nobody reads a larger one by eye.
  constexpr size_t mostIndentedBytes = 1 << 20;
  for (const std::string &source : sources) {
    if (source.size() > mostIndentedBytes) {
      document.rawValue(source);
      continue;
    }
    json::Object object = parseObject(source);
    object.erase("schema_version");
    document.value(std::move(object));
  }
}

} // namespace

std::string errorJson(const char *code, std::string_view message, std::string_view fix) {
  return llvm::formatv("{0}", json::Value(json::Object{{"code", code},
                                                       {"message", text(message)},
                                                       {"fix", text(fix)},
                                                       {"notes", json::Array()},
                                                       {"warnings", json::Array()},
                                                       {"search", json::Array()}}));
}

std::string withKeys(std::string_view object,
                     const std::vector<std::pair<std::string, std::string>> &keys) {
  std::string extended(object);
  for (const auto &[key, value] : keys)
    if (!extended.empty())
      extended.insert(1, llvm::formatv("{0}:{1},", text(key), text(value)));
  return extended;
}

std::string jsonDocument(std::string_view command, bool ok, const std::vector<std::string> &results,
                         const std::vector<std::string> &errors) {
  std::string whole;
  llvm::raw_string_ostream stream(whole);
  json::OStream document(stream, /*IndentSize=*/2);
  document.object([&] {
    document.attribute("command", text(command));
    document.attributeArray("errors", [&] { writeAll(document, errors); });
    document.attribute("ok", ok);
    document.attributeArray("results", [&] { writeAll(document, results); });
    document.attribute("schema_version", schemaVersion);
  });
  stream << '\n';
  return whole;
}

} // namespace bcresolve::cli
