#include "views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace bcresolve::cli {
namespace {

struct Mark {
  const char *word;
  Colour colour;
};

/// By bcr_status.
constexpr std::array<Mark, 4> statusMarks = {{{"skipped", Colour::Grey},
                                              {"passed", Colour::Green},
                                              {"FAILED", Colour::Red},
                                              {"warning", Colour::Yellow}}};
/// By bcr_fitness.
constexpr std::array<Mark, 3> fitnessMarks = {
    {{"rejected", Colour::Red}, {"usable", Colour::Grey}, {"chosen", Colour::Green}}};

constexpr size_t markWidth = 10;

std::string markedLine(const Console &console, Mark mark, std::string_view text) {
  std::string line = console.paint(fmt::format("{:{}}", mark.word, markWidth), mark.colour);
  for (char c : text)
    line += c == '\n' ? "\n" + std::string(markWidth - 2, ' ') : std::string(1, c);
  return line + "\n";
}

/// Returns how many checks have each status.
std::array<size_t, statusMarks.size()> printChecks(Console &console, const bcr_verdict *verdict) {
  std::array<size_t, statusMarks.size()> counts{};
  for (size_t index = 0; index < bcr_verdict_check_count(verdict); ++index) {
    const bcr_status status = bcr_verdict_check_status(verdict, index);
    ++counts[status];
    console.print(markedLine(console, statusMarks[status],
                             fmt::format("{:10}{}", bcr_verdict_check_name(verdict, index),
                                         bcr_verdict_check_text(verdict, index))));
  }
  return counts;
}

bool ranOnEmulator(const bcr_verdict *verdict) {
  for (size_t index = 0; index < bcr_verdict_check_count(verdict); ++index)
    if (std::string_view(bcr_verdict_check_name(verdict, index)) == "host")
      return bcr_verdict_check_status(verdict, index) == BCR_STATUS_PASSED;
  return false;
}

std::string counted(size_t count, const char *noun) {
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), noun,
                     count == 1 ? "" : "s");
}

/// Breaks at spaces, for text that starts in the column of a labelled line's value.
std::string wrapped(std::string text) {
  constexpr size_t width = 72;
  const std::string lineBreak = "\n" + std::string(12, ' ');
  for (size_t start = 0; text.size() - start > width;) {
    const size_t space = text.rfind(' ', start + width);
    if (space == std::string::npos || space < start)
      break;
    text.replace(space, 1, lineBreak);
    start = space + lineBreak.size();
  }
  return text;
}

/// The name comes last, since a C++ kernel's can be of any length.
/// A scalar register is spilt to a vector register, which costs little.
std::string marksOf(const bcr_kernel *kernel) {
  return std::string(bcr_kernel_get(kernel, BCR_KERNEL_VGPR_SPILLS) > 0 ? "  [spills]" : "") +
         (bcr_kernel_has_dynamic_stack(kernel) ? "  [dynamic stack: may need more scratch]" : "");
}

void printKernels(Console &console, const bcr_report *report) {
  constexpr std::array<std::pair<std::string_view, bcr_kernel_fact>, 10> columns = {
      {{"VGPRs", BCR_KERNEL_VGPRS},
       {"AGPRs", BCR_KERNEL_AGPRS},
       {"SGPRs", BCR_KERNEL_SGPRS},
       {"V spills", BCR_KERNEL_VGPR_SPILLS},
       {"S spills", BCR_KERNEL_SGPR_SPILLS},
       {"   LDS", BCR_KERNEL_LDS_BYTES},
       {"scratch", BCR_KERNEL_SCRATCH_BYTES},
       {"wave", BCR_KERNEL_WAVE_SIZE},
       {"group", BCR_KERNEL_MAX_WORKGROUP_SIZE},
       {"waves", BCR_KERNEL_WAVES_PER_SIMD}}};
  std::string_view lastTarget;
  for (size_t index = 0; index < bcr_report_kernel_count(report); ++index) {
    const bcr_kernel *kernel = bcr_report_kernel(report, index);
    std::string heading, row;
    for (const auto &[title, fact] : columns) {
      heading += fmt::format("{}  ", title);
      row += fmt::format("{:>{}}  ", bcr_kernel_get(kernel, fact), title.size());
    }
    heading += "limit  ";
    row += fmt::format("{:7}", bcr_kernel_waves_limited_by(kernel));
    if (std::exchange(lastTarget, bcr_kernel_target(kernel)) != bcr_kernel_target(kernel))
      console.print(
          fmt::format("{}{}kernel for {}\n", index > 0 ? "\n" : "", heading, visible(lastTarget)));
    console.print(row + visible(bcr_kernel_name(kernel)) + marksOf(kernel) + "\n");
  }
  if (!lastTarget.empty())
    console.print("\n");
}

} // namespace

void printInspection(Console &console, const bcr_verdict *verdict) {
  printKernels(console, bcr_verdict_report(verdict));
  printChecks(console, verdict);
}

void printVerification(Console &console, const bcr_verdict *verdict) {
  const bcr_plan *plan = bcr_verdict_plan(verdict);
  console.print(fmt::format("{}, wave size {}, code object version {}\n", bcr_plan_target(plan),
                            bcr_plan_wave_size(plan), bcr_plan_code_object_version(plan)));
  if (printChecks(console, verdict)[BCR_STATUS_FAILED] > 0)
    console.print("Not verified: a stage failed.\n");
  else if (bcr_verdict_ran_on_gpu(verdict))
    console.print("Verified by a launch through HIP.\n");
  else if (ranOnEmulator(verdict))
    console.print("Checked on the emulator only, which cannot show faults of the driver or the\n"
                  "chip, nor of timing. Nothing was launched on a GPU.\n");
  else
    console.print("Compiled and inspected only: the code was not run.\n");
}

void printDiagnosis(Console &console, const bcr_verdict *verdict) {
  const auto counts = printChecks(console, verdict);
  console.print(fmt::format("Found {} and {}.\n", counted(counts[BCR_STATUS_FAILED], "problem"),
                            counted(counts[BCR_STATUS_WARNING], "warning")));
}

void printTargets(Console &console, const bcr_targets *targets) {
  std::vector<std::string> installs;
  console.print(fmt::format("{:17}{:9}{}\n", "chip", "install", "products"));
  for (size_t index = 0; index < bcr_targets_count(targets); ++index) {
    std::string install = "none";
    if (const char *directory = bcr_targets_directory(targets, index)) {
      const size_t known =
          std::find(installs.begin(), installs.end(), directory) - installs.begin();
      if (known == installs.size())
        installs.emplace_back(directory);
      install = fmt::format("[{}]", known + 1);
    }
    const char *products = bcr_targets_products(targets, index);
    console.print(fmt::format("{:17}{}\n", bcr_targets_processor(targets, index),
                              products ? fmt::format("{:9}{}", install, products) : install));
  }
  for (size_t index = 0; index < installs.size(); ++index)
    console.print(
        fmt::format("{}[{}] {}\n", index == 0 ? "\n" : "", index + 1, visible(installs[index])));
}

void printInstalls(Console &console, const bcr_installs *installs) {
  for (size_t index = 0; index < bcr_installs_count(installs); ++index) {
    std::string text = visible(bcr_installs_directory(installs, index));
    const auto addLine = [&](const char *label, const char *value) {
      if (value && *value)
        text += fmt::format("\n  {:10}{}", label, visible(value));
    };
    addLine("reason:", bcr_installs_reason(installs, index));
    addLine("found by:", bcr_installs_origin(installs, index));
    addLine("ROCm:", bcr_installs_rocm_version(installs, index));
    addLine("producer:", bcr_installs_producer(installs, index));
    addLine("linker:", bcr_installs_linker(installs, index));
    if (const std::string targets = visible(bcr_installs_targets(installs, index));
        !targets.empty())
      text += fmt::format("\n  {:10}{}", "targets:", wrapped(targets));
    console.print(markedLine(console, fitnessMarks[bcr_installs_fitness(installs, index)], text));
  }
}

} // namespace bcresolve::cli
