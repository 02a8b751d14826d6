// Wraps the library's JSON objects in the one document that --json prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bcresolve::cli {

/// An error object with the keys of the library's own.
std::string errorJson(const char *code, std::string_view message, std::string_view fix);

std::string withKeys(std::string_view object,
                     const std::vector<std::pair<std::string, std::string>> &keys);

std::string jsonDocument(std::string_view command, bool ok, const std::vector<std::string> &results,
                         const std::vector<std::string> &errors);

} // namespace bcresolve::cli
