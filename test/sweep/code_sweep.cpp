#include "sweep.h"
#include "toolchain.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace bcresolve::sweep {
namespace {

struct Chip {
  const char *processor;
  unsigned waveSize;
};

/// One processor of each ISA family, in each wave size that it has.
constexpr Chip chips[] = {{"gfx600", 64},  {"gfx701", 64},  {"gfx803", 64},  {"gfx906", 64},
                          {"gfx90a", 64},  {"gfx942", 64},  {"gfx1010", 32}, {"gfx1010", 64},
                          {"gfx1030", 32}, {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1100", 64},
                          {"gfx1201", 32}, {"gfx1201", 64}, {"gfx1250", 32}};

struct Cell {
  std::string release;
  Toolchain toolchain;
  size_t sound = 0;
  Messages refused = {};
  Messages faults = {};

  std::string name() const {
    return compose("ROCm {0}, LLVM {1}, {2}, wave {3}", release, toolchain.llvmMajor,
                   toolchain.processor, toolchain.waveSize);
  }

  std::string summary() const {
    if (sound == 0 && faults.empty())
      return "–";
    return compose("{0}{1}{2}", sound, refused.empty() ? "" : compose(" ({0})", refused.size()),
                   faults.empty() ? "" : compose(" **{0} FAULTS**", faults.size()));
  }
};

/// Halves a batch that fails, until the functions at fault stand alone.
void compileAll(ArrayRef<Function> functions, Cell &cell) {
  Error error = cell.toolchain.compile(functions);
  if (!error) {
    cell.sound += functions.size();
  } else if (functions.size() == 1) {
    cell.faults[functions.front().name] = llvm::toString(std::move(error));
  } else {
    llvm::consumeError(std::move(error));
    compileAll(functions.take_front(functions.size() / 2), cell);
    compileAll(functions.drop_front(functions.size() / 2), cell);
  }
}

/// A refusal must give a next step, and name the function unless it is one of the whole cell.
bool isNamedRefusal(StringRef message, StringRef function) {
  return message.contains(" fix: ") &&
         (message.contains(function) || message.contains("does not know") ||
          message.contains("cannot read"));
}

void sweepCell(std::vector<Function> functions, Cell &cell) {
  const Messages refusals = cell.toolchain.refusals(functions);
  for (const auto &[name, message] : refusals)
    (isNamedRefusal(message, name) ? cell.refused : cell.faults)[name] =
        StringRef(message).split('\t').first;
  llvm::erase_if(functions, [&](const Function &each) { return refusals.count(each.name); });
  constexpr size_t batchSize = 128;
  for (size_t first = 0; first < functions.size(); first += batchSize)
    compileAll(ArrayRef(functions).drop_front(first).take_front(batchSize), cell);
}

/// Neighbouring LLVMs with the same results share a row.
void printChip(ArrayRef<Cell> cells) {
  std::map<unsigned, std::string> results;
  for (const Cell &cell : cells)
    results[cell.toolchain.llvmMajor] += " " + cell.summary() + " |";
  std::string chip = compose("{0}, {1}", cells[0].toolchain.processor, cells[0].toolchain.waveSize);
  std::vector<std::string> alike;
  for (auto each = results.begin(); each != results.end(); ++each) {
    alike.push_back(std::to_string(each->first));
    if (const auto next = std::next(each); next == results.end() || next->second != each->second)
      llvm::outs() << compose("| {0} | {1} |{2}\n", std::exchange(chip, ""),
                              llvm::join(std::exchange(alike, {}), ", "), each->second);
  }
}

void printTable(const Options &options, ArrayRef<Cell> cells) {
  std::string heading = "| Chip, wave size | LLVM |";
  std::string rule = "|---|---|";
  for (const auto &[release, folder] : options.releases) {
    heading += compose(" ROCm {0} |", release);
    rule += "--:|";
  }
  llvm::outs() << heading << "\n" << rule << "\n";
  const size_t perChip = options.releases.size() * options.hosts.size();
  for (; !cells.empty(); cells = cells.drop_front(perChip))
    printChip(cells.take_front(perChip));
}

void printReasons(ArrayRef<Cell> cells) {
  struct Tally {
    size_t count = 0;
    std::string example;
    std::set<std::string> where;
  };
  std::map<std::string, Tally> reasons;
  const llvm::Regex subject("^.*: (it|a part of it|its callee [^ ]+) |gfx[0-9a-f]+$");
  const llvm::Regex variant("(image|gws)\\..*|llvm\\.[^ ]*(f16|f64)[^ ]*$");
  for (const Cell &cell : cells)
    for (const auto &[name, message] : cell.sound == 0 ? Messages() : cell.refused) {
      Tally &tally = reasons[variant.sub("\\1\\2...", subject.sub("", message))];
      ++tally.count;
      tally.example = name;
      tally.where.insert({cell.release, cell.toolchain.processor});
    }
  llvm::outs() << "\n| Refusal | Times | Such as | With |\n|---|--:|---|---|\n";
  for (const auto &[reason, tally] : reasons)
    llvm::outs() << compose("| {0} | {1} | `{2}` | {3} |\n", reason, tally.count, tally.example,
                            llvm::join(tally.where, " "));
}

} // namespace

size_t sweepCode(const Options &options) {
  std::map<std::string, std::vector<Function>> functions;
  for (const auto &[release, folder] : options.releases)
    functions[release] = publicFunctions(folder);
  std::vector<Cell> cells;
  for (const Chip &chip : chips)
    for (const auto &[release, folder] : options.releases)
      for (const auto &[major, host] : options.hosts)
        if (options.includes(chip.processor))
          cells.push_back({release, {folder, major, host, chip.processor, chip.waveSize}});

  runJobs(cells.size(), [&](size_t index) {
    Cell &cell = cells[index];
    const std::vector<Function> &all = functions.at(cell.release);
    std::vector<Function> drawn;
    for (size_t position : drawSample(options, all.size(), index))
      drawn.push_back(all[position]);
    sweepCell(std::move(drawn), cell);
    std::string progress = cell.name() + ": " + cell.summary();
    for (const auto &[name, message] : cell.faults)
      progress += compose("\nFAULT: {0}: {1}: {2}", cell.name(), name, message);
    return progress;
  });

  printTable(options, cells);
  printReasons(cells);
  size_t sound = 0, refused = 0, faults = 0;
  for (const Cell &cell : cells) {
    sound += cell.sound;
    refused += cell.refused.size();
    faults += cell.faults.size();
  }
  llvm::outs() << compose("\nSound code objects: {0}\nNamed refusals: {1}\n\n", sound, refused);
  return faults;
}

} // namespace bcresolve::sweep
