#include "capi/handles.h"

using namespace bcresolve;

struct bcr_gpus {
  bcr_gpus(std::vector<Gpu> gpus, Journal journal)
      : gpus(std::move(gpus)), report(std::move(journal), nullptr, [this] {
          return JsonObject{{"gpus", gpusJson(this->gpus)}};
        }) {}

  const std::vector<Gpu> gpus;
  const bcr_report report;
};

namespace {

const Gpu *gpuAt(const bcr_gpus *gpus, size_t index) {
  return itemAt(gpus ? &gpus->gpus : nullptr, index);
}

} // namespace

bcr_error *bcr_find_gpus(const bcr_resolver *resolver, bcr_gpus **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_gpus *> {
    std::vector<Gpu> gpus = findGpus(resolver->driver.system(), journal.warnings);
    if (Error error = checkStrict(resolver->driver.options(), journal.warnings))
      return error;
    return new bcr_gpus(std::move(gpus), std::move(journal));
  });
}

void bcr_gpus_destroy(bcr_gpus *gpus) {
  delete gpus;
}

size_t bcr_gpus_count(const bcr_gpus *gpus) {
  return gpus ? gpus->gpus.size() : 0;
}

const char *bcr_gpus_target(const bcr_gpus *gpus, size_t index) {
  return textOf(gpuAt(gpus, index), &Gpu::effectiveProcessor);
}

const char *bcr_gpus_real_target(const bcr_gpus *gpus, size_t index) {
  return textOf(gpuAt(gpus, index), &Gpu::realProcessor);
}

const char *bcr_gpus_hidden_by(const bcr_gpus *gpus, size_t index) {
  return textOf(gpuAt(gpus, index), &Gpu::hiddenBy);
}

const bcr_report *bcr_gpus_report(const bcr_gpus *gpus) {
  return gpus ? &gpus->report : nullptr;
}
