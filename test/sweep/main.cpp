// Takes every function of the device libraries through the compilers, and the maths through the
// emulator. test/README.md has the method.
#include "sweep.h"

#include <llvm/Support/Parallel.h>

#include <mutex>
#include <numeric>
#include <random>

namespace bcresolve::sweep {

bool Options::includes(StringRef processor) const {
  return processors.empty() || llvm::is_contained(processors, processor);
}

bool Options::includesFunction(StringRef name) const {
  return functions.empty() ||
         llvm::any_of(functions, [&](StringRef start) { return startsWith(name, start); });
}

void runJobs(size_t count, const std::function<std::string(size_t)> &job) {
  std::mutex mutex;
  size_t done = 0;
  llvm::parallelFor(0, count, [&](size_t index) {
    const std::string line = job(index);
    const std::lock_guard lock(mutex);
    llvm::errs() << compose("[{0}/{1}] {2}\n", ++done, count, line);
  });
}

std::vector<size_t> drawSample(const Options &options, size_t count, size_t cell) {
  std::vector<size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::seed_seq seed{size_t{options.seed}, cell};
  std::vector<size_t> drawn;
  std::sample(all.begin(), all.end(), std::back_inserter(drawn),
              options.sample == 0 ? count : options.sample, std::mt19937(seed));
  return drawn;
}

} // namespace bcresolve::sweep

int main(int argc, char **argv) {
  using namespace bcresolve;
  sweep::Options options;
  std::string half;
  for (StringRef word : ArrayRef<char *>(argv + 1, argv + argc)) {
    const auto [key, value] = word.split('=');
    if (StringRef name = key; name.consume_front("rocm-"))
      options.releases[name.str()] = value;
    else if (name.consume_front("llvm-") && parseUnsigned(name))
      options.hosts[*parseUnsigned(name)] = value;
    else if (startsWith(word, "gfx"))
      options.processors.push_back(word.str());
    else if (startsWith(word, "__ocml_"))
      options.functions.push_back(word.str());
    else if (word == "quick")
      options.isQuick = true;
    else if ((key == "sample" || key == "seed") && parseUnsigned(value))
      (key == "seed" ? options.seed : options.sample) = *parseUnsigned(value);
    else if (word == "code" || word == "maths")
      half = word;
    else
      half = "unknown";
  }
  if (options.releases.empty() || half == "unknown") {
    llvm::errs() << "usage: sweep rocm-RELEASE=FOLDER... llvm-MAJOR=LINK-KERNELS... [code|maths] "
                    "[gfxNNN...] [__ocml_NAME...] [quick] [sample=N] [seed=N]\n";
    return 2;
  }
  size_t faults = half == "maths" ? 0 : sweep::sweepCode(options);
  faults += half == "code" ? 0 : sweep::sweepMaths(options);
  llvm::outs() << "\nFaults: " << faults << "\n";
  return faults == 0 ? 0 : 1;
}
