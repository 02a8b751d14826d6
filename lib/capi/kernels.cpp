#include "capi/handles.h"
#include "object/kernel_figures.h"

using namespace bcresolve;

namespace {

const KernelArgument *argumentAt(const bcr_kernel *kernel, size_t index) {
  return itemAt(kernel ? &kernel->facts.arguments : nullptr, index);
}

} // namespace

const std::vector<bcr_kernel> *bcr_report::kernels() const {
  if (!readCodeObjects)
    return nullptr;
  return kernels_.get([&] {
    std::vector<bcr_kernel> all;
    for (CodeObjectFacts &object : readCodeObjects())
      for (KernelFacts &kernel : object.kernels)
        all.push_back({object.target(), std::move(kernel)});
    return all;
  });
}

size_t bcr_report_kernel_count(const bcr_report *report) {
  const std::vector<bcr_kernel> *kernels = report ? report->kernels() : nullptr;
  return kernels ? kernels->size() : 0;
}

const bcr_kernel *bcr_report_kernel(const bcr_report *report, size_t index) {
  return itemAt(report ? report->kernels() : nullptr, index);
}

const char *bcr_kernel_name(const bcr_kernel *kernel) {
  return kernel ? kernel->facts.name.c_str() : nullptr;
}

const char *bcr_kernel_target(const bcr_kernel *kernel) {
  return textOf(kernel, &bcr_kernel::target);
}

size_t bcr_kernel_get(const bcr_kernel *kernel, bcr_kernel_fact fact) {
  if (!kernel)
    return 0;
  const auto figures = figuresOf(kernel->facts);
  return rawValue(fact) < figures.size() ? figures[fact].second : 0;
}

const char *bcr_kernel_waves_limited_by(const bcr_kernel *kernel) {
  return kernel ? kernel->facts.occupancy.limitedBy : nullptr;
}

bool bcr_kernel_has_dynamic_stack(const bcr_kernel *kernel) {
  return kernel && kernel->facts.usesDynamicStack;
}

size_t bcr_kernel_argument_count(const bcr_kernel *kernel) {
  return kernel ? kernel->facts.arguments.size() : 0;
}

const char *bcr_kernel_argument_name(const bcr_kernel *kernel, size_t index) {
  return textOf(argumentAt(kernel, index), &KernelArgument::name);
}

const char *bcr_kernel_argument_kind(const bcr_kernel *kernel, size_t index) {
  return textOf(argumentAt(kernel, index), &KernelArgument::kind);
}

size_t bcr_kernel_argument_offset(const bcr_kernel *kernel, size_t index) {
  const KernelArgument *argument = argumentAt(kernel, index);
  return argument ? argument->offset : 0;
}

size_t bcr_kernel_argument_size(const bcr_kernel *kernel, size_t index) {
  const KernelArgument *argument = argumentAt(kernel, index);
  return argument ? argument->size : 0;
}
