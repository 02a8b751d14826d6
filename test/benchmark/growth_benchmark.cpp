// How time and memory grow with the size of a module and the number of installs.
#include "measure.h"
#include "require.h"

#include <fmt/core.h>

#include <filesystem>
#include <sys/resource.h>

using namespace bcresolve::benchmark;
namespace fs = std::filesystem;

namespace {

/// Each measurement has a process of its own, so little is released.
Figures measure(const fs::path &sysroot, const std::function<void(bcr_resolver *)> &work) {
  const double memoryBefore = peakMemory();
  const double start = wallTime();
  bcr_options *options = nullptr;
  bcr_resolver *resolver = nullptr;
  const char *noVariables = nullptr;
  require(bcr_options_create(&options));
  require(bcr_options_set_environment(options, &noVariables));
  require(bcr_options_set_sysroot(options, sysroot.c_str()));
  require(bcr_options_set_switch(options, BCR_SWITCH_BUILT_IN, 0));
  require(bcr_resolver_create(options, &resolver));
  work(resolver);
  const double time = wallTime() - start;
  // A worker is counted once it has ended.
  bcr_resolver_destroy(resolver);
  rusage worker = {};
  getrusage(RUSAGE_CHILDREN, &worker);
  return {time, peakMemory() - memoryBefore + (static_cast<double>(worker.ru_maxrss) * 1024 / 1e6)};
}

fs::path makeSysroot(const fs::path &scratch, const fs::path &libraries, unsigned installs) {
  fs::path sysroot = scratch / fmt::format("{}-installs", installs);
  for (unsigned index = 0; index < installs; ++index) {
    const fs::path folder = sysroot / fmt::format("opt/rocm-6.{}/amdgcn/bitcode", index);
    if (fs::create_directories(folder))
      for (const fs::directory_entry &file : fs::directory_iterator(libraries))
        fs::create_symlink(file, folder / file.path().filename());
  }
  return sysroot;
}

Measurement linking(const fs::path &sysroot, unsigned kernels) {
  return [=] {
    std::string text =
        "declare float @__ocml_sin_f32(float)\ndeclare i64 @__ockl_get_global_id(i32)\n";
    for (unsigned index = 0; index < kernels; ++index)
      text += fmt::format(R"(define amdgpu_kernel void @k{}(ptr addrspace(1) %out, float %x) {{
  %id = call i64 @__ockl_get_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %out, i64 %id
  %y = call float @__ocml_sin_f32(float %x)
  store float %y, ptr addrspace(1) %own
  ret void
}})",
                          index);
    return measure(sysroot, [&](bcr_resolver *resolver) {
      bcr_module *module = nullptr;
      bcr_output *output = nullptr;
      require(bcr_module_from_memory(text.data(), text.size(), nullptr, &module));
      require(bcr_link(resolver, "gfx90a", module, BCR_PRODUCT_BITCODE, &output));
    });
  };
}

Measurement judging(const fs::path &sysroot, unsigned expected) {
  return [=] {
    return measure(sysroot, [&](bcr_resolver *resolver) {
      bcr_installs *installs = nullptr;
      require(bcr_find_installs(resolver, "gfx90a", &installs));
      if (bcr_installs_count(installs) != expected ||
          !bcr_report_json(bcr_installs_report(installs)))
        throw std::runtime_error("not every install was found");
    });
  };
}

/// `sizes` grow tenfold.
void printRows(const char *work, const std::vector<unsigned> &sizes, unsigned rounds,
               const std::function<Measurement(unsigned)> &measurementOf) {
  std::vector<Measurement> measurements;
  measurements.reserve(sizes.size());
  for (unsigned size : sizes)
    measurements.push_back(measurementOf(size));
  const std::vector<Figures> figures = takeTurns(measurements, rounds);
  for (size_t row = 0; row < sizes.size(); ++row) {
    const auto cell = [&](size_t column) {
      const double value = figures[row][column];
      return rounded(value) +
             (row == 0 ? "" : fmt::format(" ({}×)", rounded(value / figures[row - 1][column])));
    };
    fmt::print("| {} {} | {} | {} |\n", sizes[row], work, cell(0), cell(1));
  }
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 4) {
    std::fputs("usage: growth-benchmark BITCODE-FOLDER SCRATCH-FOLDER ROUNDS\n", stderr);
    return 2;
  }
  const fs::path libraries = fs::absolute(argv[1]), scratch = argv[2];
  const unsigned rounds = std::stoul(argv[3]);
  fmt::print(
      "\n### Growth\n\n| Work | Time, ms | Added memory, with the worker, MB |\n|---|--:|--:|\n");
  printRows("kernels in one `bcr_link`", {100, 1000, 10000}, rounds,
            [&](unsigned kernels) { return linking(makeSysroot(scratch, libraries, 1), kernels); });
  printRows("installs judged by `bcr_find_installs`", {3, 30, 300}, rounds, [&](unsigned installs) {
    return judging(makeSysroot(scratch, libraries, installs), installs);
  });
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "growth-benchmark: %s\n", error.what());
  return 1;
}
