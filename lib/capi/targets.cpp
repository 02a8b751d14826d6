#include "capi/handles.h"
#include "target/products.h"

#include <llvm/ADT/StringExtras.h>

using namespace bcresolve;

namespace {

struct TargetRow {
  std::string processor, products, directory;
};

llvm::json::Array targetsJson(ArrayRef<TargetRow> rows) {
  llvm::json::Array array;
  for (const TargetRow &row : rows)
    array.push_back(JsonObject{{"processor", row.processor},
                               {"products", llvm::json::Array(productsWith(row.processor))},
                               {"directory", jsonText(row.directory)}});
  return array;
}

} // namespace

struct bcr_targets {
  explicit bcr_targets(std::vector<TargetRow> found)
      : rows(std::move(found)),
        report({}, nullptr, [this] { return JsonObject{{"targets", targetsJson(rows)}}; }) {}

  const std::vector<TargetRow> rows;
  const bcr_report report;
};

namespace {

const TargetRow *targetAt(const bcr_targets *targets, size_t index) {
  return itemAt(targets ? &targets->rows : nullptr, index);
}

} // namespace

bool bcr_is_target(const char *text) {
  bool isTarget = false;
  runSafely([&] { isTarget = text && !llvm::errorToBool(parseTargetId(text).takeError()); });
  return isTarget;
}

bcr_error *bcr_find_targets(const bcr_resolver *resolver, bcr_targets **out) {
  return produce(resolver, out, [&](Journal &) -> Expected<bcr_targets *> {
    std::vector<TargetRow> rows;
    for (StringRef processor : knownProcessorNames()) {
      Journal journal;
      const auto plan =
          llvm::expectedToOptional(resolver->driver.engine().resolve(processor, nullptr, journal));
      rows.push_back({processor.str(), llvm::join(productsWith(processor), ", "),
                      plan ? plan->install->directory : ""});
    }
    return new bcr_targets(std::move(rows));
  });
}

void bcr_targets_destroy(bcr_targets *targets) {
  delete targets;
}

size_t bcr_targets_count(const bcr_targets *targets) {
  return targets ? targets->rows.size() : 0;
}

const char *bcr_targets_processor(const bcr_targets *targets, size_t index) {
  return textOf(targetAt(targets, index), &TargetRow::processor);
}

const char *bcr_targets_products(const bcr_targets *targets, size_t index) {
  return textOf(targetAt(targets, index), &TargetRow::products);
}

const char *bcr_targets_directory(const bcr_targets *targets, size_t index) {
  return textOf(targetAt(targets, index), &TargetRow::directory);
}

const bcr_report *bcr_targets_report(const bcr_targets *targets) {
  return targets ? &targets->report : nullptr;
}
