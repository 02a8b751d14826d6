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

json::Array parseAll(const std::vector<std::string> &sources) {
  json::Array objects;
  for (const std::string &source : sources) {
    json::Object object = parseObject(source);
    object.erase("schema_version");
    objects.push_back(std::move(object));
  }
  return objects;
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
  json::Object extended = parseObject(object);
  for (const auto &[key, value] : keys)
    extended[key] = text(value);
  return llvm::formatv("{0}", json::Value(std::move(extended)));
}

std::string jsonDocument(std::string_view command, bool ok, const std::vector<std::string> &results,
                         const std::vector<std::string> &errors) {
  return llvm::formatv("{0:2}\n", json::Value(json::Object{{"schema_version", schemaVersion},
                                                           {"command", text(command)},
                                                           {"ok", ok},
                                                           {"results", parseAll(results)},
                                                           {"errors", parseAll(errors)}}));
}

} // namespace bcresolve::cli
