// Links the same kernels with each recipe, and prints Markdown tables. test/README.md explains.
#include "back_end.h"
#include "kernels.h"
#include "measure.h"
#include "recipes.h"

#include <fmt/core.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <thread>

using namespace bcresolve::benchmark;

namespace {

struct Sizes {
  size_t stream = 500;
  size_t compiled = 60;
  size_t warmRepeats = 10;
  size_t longRun = 10000;
  unsigned compileRounds = 2;
  /// For each recipe in each table, in ms; the stream gets five times as long.
  double shortestTime = 6000;
};

/// Only shows that the benchmark works.
constexpr Sizes smokeSizes = {4, 2, 1, 20, 1, 0};

struct Times {
  double link = 0;
  double compile = 0;
};

/// A recipe that left a library function out would win unfairly.
void requireComplete(const llvm::Module &module) {
  const auto isMissing = [](const llvm::GlobalValue &global) {
    return global.isDeclaration() && global.getName().starts_with("__oc");
  };
  if (llvm::any_of(module.global_values(), isMissing) || llvm::verifyModule(module, &llvm::errs()))
    llvm::reportFatalUsageError("a recipe gave a broken or incomplete module");
}

enum class Checking { Off, On };

Times linkKernel(const Link &link, const KernelShape &shape, Checking checking,
                 const BackEnd *backEnd = nullptr) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = buildKernel(shape, context);
  Times times;
  const double start = cpuTime();
  link(*module);
  times.link = cpuTime() - start;
  if (checking == Checking::On)
    requireComplete(*module);
  if (backEnd) {
    const double linked = cpuTime();
    backEnd->compile(*module);
    times.compile = cpuTime() - linked;
  }
  return times;
}

/// `results` has a row for each recipe.
void printTable(const char *title, const std::vector<const char *> &columns,
                const std::vector<Figures> &results) {
  fmt::print("\n### {}\n\n| Recipe |", title);
  std::string rule = "|---|";
  for (const char *column : columns) {
    fmt::print(" {} |", column);
    rule += "--:|";
  }
  fmt::print("\n{}\n", rule);
  for (size_t row = 0; row < results.size(); ++row) {
    fmt::print("| {} |", recipes()[row].name);
    for (size_t column = 0; column < columns.size(); ++column) {
      const double value = results[row][column];
      fmt::print(" {}{} |", rounded(value),
                 row == Bcresolve ? "" : " (" + rounded(value / results[Bcresolve][column]) + "×)");
    }
    fmt::print("\n");
  }
}

class Benchmark {
public:
  Benchmark(std::string folder, const Sizes &sizes)
      : folder_(std::move(folder)), sizes_(sizes), stream_(kernelStream(sizes.stream)) {}

  void run(const std::string &only) const {
    const auto wants = [&](const char *part) { return only.empty() || only == part; };
    if (wants("stream"))
      table("A stream of kernels, cold start included",
            {"link, ms", "with context and kernel, ms", "peak memory, MB"}, 5 * sizes_.shortestTime,
            &Benchmark::stream);
    if (wants("first"))
      table("The first link of a process", {"ocml only, ms", "ocml and ockl, ms"},
            sizes_.shortestTime, &Benchmark::firstLinks);
    if (wants("warm"))
      table("Larger modules, warm",
            {"4 functions, ms", "24 functions, ms", "40 functions, ms", "106 functions, ms"},
            sizes_.shortestTime, &Benchmark::warm);
    if (wants("compile"))
      compile();
    if (wants("threads"))
      table("Elapsed time, warm", {"one thread, ms a kernel", "two threads, ms a kernel"},
            sizes_.shortestTime, &Benchmark::threads);
    if (wants("memory"))
      longRun();
  }

private:
  using Method = Figures (Benchmark::*)(const Recipe &) const;

  void table(const char *title, const std::vector<const char *> &columns, double time,
             Method method) const {
    std::vector<Measurement> measurements;
    for (const Recipe &recipe : recipes())
      measurements.emplace_back([&] { return (this->*method)(recipe); });
    printTable(title, columns, takeTurns(measurements, 1, time));
  }

  Figures stream(const Recipe &recipe) const {
    const double start = cpuTime();
    const Link link = recipe.start(folder_);
    double linking = cpuTime() - start;
    for (const KernelShape &shape : stream_)
      linking += linkKernel(link, shape, Checking::Off).link;
    const auto count = static_cast<double>(stream_.size());
    return {linking / count, (cpuTime() - start) / count, peakMemory()};
  }

  Figures firstLinks(const Recipe &recipe) const {
    KernelShape ocmlOnly = kernelCalling(1);
    ocmlOnly.callsOckl = false;
    Figures figures;
    for (const KernelShape &shape : {ocmlOnly, fourFunctions()}) {
      const Measurement first = [&] {
        const double start = cpuTime();
        const Link link = recipe.start(folder_);
        const double starting = cpuTime() - start;
        return Figures{starting + linkKernel(link, shape, Checking::On).link};
      };
      figures.push_back(takeTurns({first}, 1)[0][0]);
    }
    return figures;
  }

  Figures warm(const Recipe &recipe) const {
    const Link link = recipe.start(folder_);
    Figures figures;
    for (const KernelShape &shape :
         {fourFunctions(), kernelCalling(24), kernelCalling(40), kernelCalling(106)}) {
      linkKernel(link, shape, Checking::On);
      figures.push_back(average(link, std::vector(sizes_.warmRepeats, shape), nullptr));
    }
    return figures;
  }

  /// The back end's time is most of the sum, and drifts by more than the links differ. So here the
  /// recipes take turns at every kernel, in one process.
  Figures compileInTurns(const std::vector<KernelShape> &kernels) const {
    std::vector<Link> links;
    for (const Recipe &recipe : recipes())
      links.push_back(recipe.start(folder_));
    const std::vector<BackEnd> backEnds(links.size());
    Figures averages(links.size());
    for (size_t kernel = 0; kernel < kernels.size(); ++kernel)
      for (size_t turn = 0; turn < links.size(); ++turn) {
        const size_t index = (kernel + turn) % links.size();
        averages[index] += average(links[index], {kernels[kernel]}, &backEnds[index]) /
                           static_cast<double>(kernels.size());
      }
    return averages;
  }

  void compile() const {
    const std::vector<Figures> columns = takeTurns(
        {[&] { return compileInTurns(kernelStream(sizes_.compiled)); },
         [&] { return compileInTurns(std::vector(sizes_.compiled / 2, fourFunctions())); },
         [&] { return compileInTurns(std::vector(sizes_.warmRepeats, kernelCalling(24))); }},
        sizes_.compileRounds);
    std::vector<Figures> rows(recipes().size());
    for (const Figures &column : columns)
      for (size_t row = 0; row < rows.size(); ++row)
        rows[row].push_back(column[row]);
    printTable("Link, -O3 and code generation",
               {"stream, ms", "4 functions, ms", "24 functions, ms"}, rows);
  }

  Figures threads(const Recipe &recipe) const {
    const Link link = recipe.start(folder_);
    linkKernel(link, kernelCalling(32), Checking::On);
    // About as long for every recipe, and long enough for the clock.
    const double sample = average(link, kernelStream(2), nullptr);
    const auto kernels =
        kernelStream(1 + static_cast<size_t>(static_cast<double>(sizes_.stream) / sample));
    Figures figures;
    for (const size_t count : {1, 2}) {
      const double start = wallTime();
      std::vector<std::thread> workers(count);
      for (std::thread &worker : workers)
        worker = std::thread([&] { average(link, kernels, nullptr); });
      for (std::thread &worker : workers)
        worker.join();
      figures.push_back((wallTime() - start) / static_cast<double>(count * kernels.size()));
    }
    return figures;
  }

  void longRun() const {
    const std::vector<KernelShape> kernels = kernelStream(sizes_.longRun);
    const auto peakAfter = [&](const Link &link) {
      average(link, kernels, nullptr);
      return Figures{peakMemory()};
    };
    const std::vector<Figures> peaks =
        takeTurns({[&] { return peakAfter([](llvm::Module &) {}); },
                   [&] { return peakAfter(recipes()[Bcresolve].start(folder_)); }},
                  1);
    fmt::print(
        "\n### Memory\n\nAfter {} links, the peak is {} MB above that of building the same kernels "
        "without linking them.\n",
        kernels.size(), rounded(peaks[1][0] - peaks[0][0]));
  }

  static double average(const Link &link, const std::vector<KernelShape> &kernels,
                        const BackEnd *backEnd) {
    double total = 0;
    for (const KernelShape &shape : kernels) {
      const Times times = linkKernel(link, shape, Checking::Off, backEnd);
      total += times.link + times.compile;
    }
    return total / static_cast<double>(kernels.size());
  }

  /// As test/inputs/four-functions.ll; kernelCalling(24) is as many-functions.ll.
  static KernelShape fourFunctions() {
    return {{"__ocml_exp_f32", "__ocml_tanh_f32", "__ocml_erf_f32", "__ocml_sin_f32"}, true};
  }

  std::string folder_;
  Sizes sizes_;
  std::vector<KernelShape> stream_;
};

} // namespace

int main(int argc, char **argv) try {
  const std::string part = argc == 3 ? argv[2] : "";
  if (argc < 2 || argc > 3) {
    std::fputs(
        "usage: link-benchmark BITCODE-FOLDER [stream|first|warm|compile|threads|memory|smoke]\n",
        stderr);
    return 2;
  }
  const bool isSmoke = part == "smoke";
  Benchmark(argv[1], isSmoke ? smokeSizes : Sizes()).run(isSmoke ? "" : part);
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "link-benchmark: %s\n", error.what());
  return 1;
}
