// The JSON form of each result. Keys may be added, but never removed or changed.
#pragma once

#include "checks/verdict.h"
#include "object/code_object.h"
#include "plan/plan.h"
#include "search/trace.h"
#include "target/machine.h"

#include <llvm/Support/JSON.h>

namespace bcresolve {

using JsonObject = llvm::json::Object;

/// Bytes that are not UTF-8, as a path may hold, become U+FFFD. Empty text becomes null.
llvm::json::Value jsonText(StringRef text);

JsonObject errorJson(const Diagnostic &error);
JsonObject symbolsJson(const std::map<std::string, std::string> &symbols);
llvm::json::Array timesJson(ArrayRef<std::pair<std::string, double>> times);
JsonObject planJson(const System &system, const Options &options, const Plan &plan,
                    const SearchTrace &trace);
JsonObject verdictJson(const Verdict &verdict);
llvm::json::Array installsJson(const System &system, const SearchTrace &trace);
llvm::json::Array gpusJson(ArrayRef<Gpu> gpus);
llvm::json::Array codeObjectsJson(ArrayRef<CodeObjectFacts> objects);

/// Adds the schema version, the warnings and the search, which every report has, and the kernels
/// of `code` unless it is null.
std::string finishJson(JsonObject object, const Journal &journal,
                       const std::vector<CodeObjectFacts> *code);

} // namespace bcresolve
