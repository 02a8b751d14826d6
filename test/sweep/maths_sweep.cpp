#include "../support/emulated_run.h"
#include "maths_inputs.h"
#include "maths_kernel.h"
#include "sweep.h"
#include "toolchain.h"

#include "translate/newer_bitcode.h"

#include <cstring>

namespace bcresolve::sweep {
namespace {

/// ocml takes other paths for a chip without fast fma (gfx803), and for later ones.
const std::vector<std::string> usualProcessors = {"gfx803", "gfx906", "gfx1030"};
constexpr unsigned groupCount = 32;

struct Cell {
  std::string release;
  std::string processor;
  /// A JIT on an earlier LLVM, whose reading of the release must give the same bits.
  std::optional<Toolchain> earlier = {};
  size_t rightCount = 0, refusedCount = 0;
  std::vector<std::string> faults = {};
};

Expected<std::vector<Item>> resultsOf(const test::Emulated &emulated, Expected<std::string> module,
                                      const MathsCase &each, const Cell &cell, bool isQuick,
                                      std::vector<Item> items) {
  if (!module)
    return module.takeError();
  Expected<Input> object = emulated.compile(*module, cell.processor, isQuick);
  if (!object)
    return object.takeError();
  if (Error error = emulated.run(*object, "k." + each.declared.name, groupCount, groupSize, items))
    return error;
  return items;
}

Error examine(const test::Emulated &emulated, const Options &options, const Cell &cell,
              const MathsCase &each) {
  const auto wrong = [](const std::string &text) { return fail(BCR_ERROR_INTERNAL, text, ""); };
  if (!each.function)
    return wrong("the sweep has no reference for it");
  std::vector<Item> inputs = makeInputs(each.format, size_t{groupSize} * groupCount, options.seed);
  adaptInputs(*each.function, inputs);
  Expected<std::vector<Item>> items =
      resultsOf(emulated, each.kernel(), each, cell, options.isQuick, inputs);
  if (!items)
    return items.takeError();
  std::vector<std::string> faults;
  for (const Item &item : *items)
    if (std::string fault = faultIn(item, *each.function, each.format); !fault.empty())
      faults.push_back(std::move(fault));
  if (!faults.empty())
    return wrong(compose("{0} wrong; the first: {1}; the last: {2}", faults.size(), faults.front(),
                         faults.back()));
  if (!cell.earlier)
    return Error::success();
  Expected<std::vector<Item>> others =
      resultsOf(emulated, cell.earlier->linked(each.kernel()), each, cell, options.isQuick, inputs);
  if (!others)
    return wrong(takeDiagnostic(others.takeError()).message);
  if (std::memcmp(items->data(), others->data(), inputs.size() * sizeof(Item)) != 0)
    return wrong(compose("LLVM {0} gives other bits", cell.earlier->llvmMajor));
  return Error::success();
}

void examineAll(const Options &options, size_t index, Cell &cell) {
  const std::string &folder = options.releases.at(cell.release);
  Request request;
  request.daz = false;
  const test::Emulated emulated(CHILD_FOLDER, folder, request);
  std::vector<Function> functions = publicFunctions(folder);
  // The native ones promise no accuracy.
  llvm::erase_if(functions, [&](const Function &each) {
    return !startsWith(each.name, "__ocml_") || startsWith(each.name, "__ocml_native_") ||
           !options.includesFunction(each.name);
  });
  for (const size_t position : drawSample(options, functions.size(), index)) {
    Error error = examine(emulated, options, cell, MathsCase::of(functions[position]));
    if (!error)
      ++cell.rightCount;
    else if (const Diagnostic fault = takeDiagnostic(std::move(error));
             fault.code == BCR_ERROR_UNSUPPORTED_FUNCTION)
      ++cell.refusedCount;
    else
      cell.faults.push_back(functions[position].name + ": " + fault.message);
  }
}

} // namespace

size_t sweepMaths(const Options &options) {
  std::vector<Cell> cells;
  for (const auto &release : options.releases)
    for (const std::string &processor :
         options.processors.empty() ? usualProcessors : options.processors)
      cells.push_back({release.first, processor});
  runJobs(cells.size(), [&](size_t index) {
    Cell &cell = cells[index];
    // A JIT takes the chip's own denormal mode, and the references keep denormals.
    if (const Processor chip = findProcessor(cell.processor).value_or(Processor());
        options.hosts.count(oldestTranslatedReader) && !chip.flushesDenormals)
      cell.earlier = {options.releases.at(cell.release), oldestTranslatedReader,
                      options.hosts.at(oldestTranslatedReader), cell.processor,
                      chip.defaultWaveSize()};
    examineAll(options, index, cell);
    return compose("ROCm {0}, {1}: ran on the emulator", cell.release, cell.processor);
  });

  size_t faults = 0, compared = 0;
  std::string details;
  llvm::outs() << "| ROCm | Chip | Within the limits | Refused | Wrong |\n|---|---|--:|--:|--:|\n";
  for (const Cell &cell : cells) {
    for (const std::string &fault : cell.faults)
      details += compose("FAULT: ROCm {0}, {1}: {2}\n", cell.release, cell.processor, fault);
    faults += cell.faults.size();
    compared += cell.earlier ? cell.rightCount : 0;
    llvm::outs() << compose("| {0} | {1} | {2} | {3} | {4} |\n", cell.release, cell.processor,
                            cell.rightCount, cell.refusedCount, cell.faults.size());
  }
  llvm::outs() << compose("\nCompared bit for bit with LLVM {0}'s link: {1}\n",
                          oldestTranslatedReader, compared)
               << details;
  return faults;
}

} // namespace bcresolve::sweep
