#include "functions.h"
#include "known_deviations.h"
#include "maths_inputs.h"
#include "sweep.h"
#include "toolchain.h"

#include "compat/newer_bitcode.h"
#include "driver/module_io.h"
#include "os/process.h"
#include "resolver/engine.h"
#include "verify/ulp.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <cstring>

namespace bcresolve::sweep {
namespace {

/// ocml takes other paths for a chip without fast fma (gfx803), and for later ones.
constexpr const char *processors[] = {"gfx803", "gfx906", "gfx1030"};
constexpr unsigned groupSize = 256;
constexpr unsigned groupCount = 64;

template <typename Real> constexpr const char *suffix = sizeof(Real) == 4 ? "f32" : "f64";

template <typename Real> std::string symbolOf(const MathsFunction<Real> &function) {
  return compose("__ocml_{0}_{1}", function.name, suffix<Real>);
}

template <typename Real> std::string kernelFor(const MathsFunction<Real> &function) {
  const StringRef shape = function.shape;
  const std::string real = sizeof(Real) == 4 ? "float" : "double";
  const auto typeOf = [&](char kind) { return llvm::toLower(kind) == 'i' ? "i32" : real; };
  const auto store = [&](char kind, const char *value, const char *field) {
    return compose("  store {0} {1}, ptr addrspace(1) {2}\n", typeOf(kind), value,
                   llvm::toLower(kind) == 'i' ? "%field6" : field);
  };
  std::string before, after = store(shape.front(), "%result", "%field3");
  for (unsigned field = 0; field < 7; ++field)
    before += compose(
        "  %field{0} = getelementptr %item, ptr addrspace(1) %items, i32 %id, i32 {0}\n", field);
  std::vector<std::string> types, arguments;
  for (const auto &[index, kind] : llvm::enumerate(shape.drop_front())) {
    types.push_back(llvm::isUpper(kind) ? "ptr addrspace(5)" : typeOf(kind));
    arguments.push_back(compose("{0} %a{1}", types.back(), index));
    if (llvm::isUpper(kind)) {
      before += compose("  %a{0} = alloca {1}, addrspace(5)\n", index, typeOf(kind));
      after += compose("  %second = load {0}, {1}\n", typeOf(kind), arguments.back()) +
               store(kind, "%second", "%field4");
    } else {
      before += compose("  %a{0} = load {1}, ptr addrspace(1) %field{2}\n", index, typeOf(kind),
                        kind == 'i' ? 5 : index);
    }
  }
  return compose(R"(%item = type {{ {0}, {0}, {0}, {0}, {0}, i32, i32 }
declare {1} @{2}({3})
define amdgpu_kernel void @k.{2}(ptr addrspace(1) %items) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, {4}
  %id = add i32 %first, %lane
{5}  %result = call {1} @{2}({6})
{7}  ret void
})",
                 real, typeOf(shape.front()), symbolOf(function), llvm::join(types, ", "),
                 groupSize, before, llvm::join(arguments, ", "), after);
}

template <typename Real> StringRef bytesOf(const std::vector<Item<Real>> &items) {
  return {reinterpret_cast<const char *>(items.data()), items.size() * sizeof items[0]};
}

Expected<std::string> linkHere(const Engine &engine, StringRef processor, StringRef kernel) {
  Expected<ParsedModule> module = ParsedModule::parse(kernel, "kernel");
  if (!module)
    return module.takeError();
  Journal journal;
  if (Error error =
          engine.link(module->get(), processor, ForeignSymbols::Warn, journal).takeError())
    return error;
  return module->bitcode();
}

template <typename Real>
Error runOnCpu(Expected<std::string> bitcode, StringRef symbol, std::vector<Item<Real>> &items) {
  if (!bitcode)
    return bitcode.takeError();
  const StringRef buffer = bytesOf(items);
  Expected<Records> reply =
      runChild({CHILD_FOLDER, {}},
               {"bcresolve-worker",
                {"run", "k." + symbol.str(), std::to_string(groupCount), std::to_string(groupSize)},
                {*bitcode, buffer},
                Seconds(60),
                "the run",
                ""});
  if (!reply)
    return reply.takeError();
  if (const std::string *problem = reply->first("error"))
    return llvm::createStringError(*problem);
  std::memcpy(items.data(), reply->first("buffer")->data(), buffer.size());
  return Error::success();
}

template <typename Real>
double errorOf(const MathsFunction<Real> &function, const Item<Real> &item, const Exact &exact) {
  const StringRef name = function.name;
  const StringRef shape = function.shape;
  if (shape.front() == 'i')
    return item.integer == exact.result ? 0 : INFINITY;
  // C leaves open which zero is the larger.
  const bool zeroHasSign = !name.contains("max") && !name.contains("min");
  if (zeroHasSign && item.result == 0 && exact.result == 0 &&
      std::signbit(item.result) != std::signbit(exact.result) && function.limit != noOpenClLimit)
    return INFINITY;
  if (shape.back() == 'I' && !std::isnan(exact.second) &&
      (name == "remquo" ? item.integer % 8 : item.integer) != exact.second)
    return INFINITY;
  if (function.limit == noOpenClLimit && std::fabs(exact.result) < 1 && std::isfinite(item.result))
    return std::fabs(item.result - exact.result) / std::numeric_limits<Real>::epsilon();
  return std::max(ulpError(item.result, exact.result),
                  shape.back() == 'R' ? ulpError(item.second, exact.second) : 0);
}

struct Finding {
  std::string symbol;
  size_t wrongCount = 0;
  std::string firstWrong = {};
  size_t knownCount = 0;
};

struct Cell {
  std::string release;
  std::string processor;
  /// A JIT on an earlier LLVM, whose reading of the release must give the same bits.
  std::optional<Toolchain> earlier = {};
  std::vector<Finding> findings = {};
};

std::string number(long double value) {
  return compose("{0}", llvm::format("%.17Lg", value));
}

template <typename Real>
Finding examine(const Engine &engine, const Cell &cell, const MathsFunction<Real> &function,
                std::vector<Item<Real>> items) {
  Finding finding{symbolOf(function)};
  // libm has no scalb by a fraction.
  if (StringRef(function.name) == "scalb")
    for (Item<Real> &item : items)
      item.y = static_cast<Real>(item.n);
  const std::string kernel = kernelFor(function);
  std::vector<Item<Real>> others = items;
  if (Error error = runOnCpu(linkHere(engine, cell.processor, kernel), finding.symbol, items))
    return {finding.symbol, 1, takeDiagnostic(std::move(error)).message};
  if (cell.earlier) {
    if (Error error = runOnCpu(cell.earlier->linked(kernel), finding.symbol, others))
      return {finding.symbol, 1, takeDiagnostic(std::move(error)).message};
    if (bytesOf(items) != bytesOf(others))
      return {finding.symbol, 1, compose("LLVM {0} gives other bits", cell.earlier->llvmMajor)};
  }
  for (const Item<Real> &item : items) {
    const Exact exact = function.reference(item);
    const double error = errorOf(function, item, exact);
    if (error <= function.limit)
      continue;
    if (isKnownDeviation(cell.release, finding.symbol, item.x))
      ++finding.knownCount;
    else if (finding.wrongCount++ == 0)
      finding.firstWrong =
          compose("for x = {0}, y = {1}, n = {2} it gives {3} ({4}, {5}), not {6} ({7}): {8} ULP",
                  number(item.x), number(item.y), item.n, number(item.result), number(item.second),
                  item.integer, number(exact.result), number(exact.second), error);
  }
  return finding;
}

template <typename Real> void examineAll(const Options &options, size_t index, Cell &cell) {
  const std::string &folder = options.releases.at(cell.release);
  Request request;
  request.daz = false;
  const Engine engine(System({}), {folder, ""}, request);
  std::vector<MathsFunction<Real>> functions = roundedFunctions<Real>();
  llvm::append_range(functions, exactFunctions<Real>());
  const auto items = makeInputs<Real>(size_t{groupSize} * groupCount, options.seed);
  for (size_t position : drawSample(options, functions.size(), index))
    cell.findings.push_back(examine(engine, cell, functions[position], items));
}

} // namespace

size_t sweepMaths(const Options &options) {
  std::vector<Cell> cells;
  for (const auto &release : options.releases)
    for (const char *processor : processors)
      if (options.includes(processor))
        cells.push_back({release.first, processor});
  runJobs(cells.size(), [&](size_t index) {
    Cell &cell = cells[index];
    // A JIT takes the chip's own denormal mode, and the references keep denormals.
    if (const Processor chip = findProcessor(cell.processor).value_or(Processor());
        options.hosts.count(oldestTranslatedReader) && !chip.flushesDenormals)
      cell.earlier = {options.releases.at(cell.release), oldestTranslatedReader,
                      options.hosts.at(oldestTranslatedReader), cell.processor,
                      chip.defaultWaveSize()};
    examineAll<float>(options, 2 * index, cell);
    examineAll<double>(options, 2 * index + 1, cell);
    return compose("ROCm {0}, {1}: {2} functions ran on the CPU", cell.release, cell.processor,
                   cell.findings.size());
  });

  size_t faults = 0;
  std::string details;
  llvm::outs() << "| ROCm | Chip | Functions | Within the limits | With a known deviation |\n"
                  "|---|---|--:|--:|---|\n";
  for (const Cell &cell : cells) {
    size_t within = 0;
    std::vector<std::string> known;
    for (const Finding &finding : cell.findings) {
      within += finding.wrongCount + finding.knownCount == 0;
      if (finding.knownCount > 0)
        known.push_back(finding.symbol.substr(std::strlen("__ocml_")));
      if (finding.wrongCount == 0)
        continue;
      ++faults;
      details += compose("FAULT: ROCm {0}, {1}: {2}: {3} wrong; {4}\n", cell.release,
                         cell.processor, finding.symbol, finding.wrongCount, finding.firstWrong);
    }
    llvm::outs() << compose("| {0} | {1} | {2} | {3} | {4} |\n", cell.release, cell.processor,
                            cell.findings.size(), within, llvm::join(known, ", "));
  }
  size_t compared = 0;
  for (const Cell &cell : cells)
    compared += cell.earlier ? cell.findings.size() : 0;
  llvm::outs() << compose("\nCompared bit for bit with LLVM {0}'s link: {1}\n",
                          oldestTranslatedReader, compared)
               << details;
  return faults;
}

} // namespace bcresolve::sweep
