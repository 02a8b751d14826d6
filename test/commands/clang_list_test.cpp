// Without a module, the list of files is the one that clang 19's driver would link.
#include "testing.h"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <sstream>

using namespace bcresolve::test;

namespace {

using Lists = std::map<std::string, Words>;

/// The processors that LLVM 19 knows and that ROCm 6.4.3 has a file for.
Words commonProcessors() {
  std::istringstream help(run({systemProgram("llc-19"), "-march=amdgcn", "-mcpu=help"}, {}).err);
  Words names;
  for (std::string line, name; std::getline(help, line);)
    if (std::istringstream(line) >> name && name.rfind("gfx", 0) == 0 &&
        std::filesystem::exists(deviceLibraries("6.4.3") + "/oclc_isa_version_" + name.substr(3) +
                                ".bc"))
      names.push_back(name);
  REQUIRE(names.size() == 50);
  return names;
}

/// Adds the files of each device job in the output of `clang -###`, by processor.
void readJobs(const Words &arguments, Lists &lists) {
  const Outcome driver = run(Words{systemProgram("clang-19"), "-###", "-c",
                                   "--rocm-device-lib-path=" + deviceLibraries("6.4.3")} +
                                 arguments + Words{"/dev/null"},
                             {});
  REQUIRE(driver.status == 0);
  std::istringstream jobs(driver.err);
  for (std::string job; std::getline(jobs, job);) {
    std::istringstream words(job);
    std::string processor;
    Words files;
    for (std::string previous, word; words >> std::quoted(word); previous = word)
      if (previous == "-target-cpu")
        processor = word;
      else if (previous == "-mlink-builtin-bitcode" || previous == "-mlink-bitcode-file")
        files.push_back(word);
    if (!files.empty())
      lists[processor] = files;
  }
}

Lists clangLists(const std::string &language, const Words &targets, const Words &flags) {
  Lists lists;
  if (language == "opencl") {
    for (const std::string &target : targets)
      readJobs(Words{"-xcl", "--target=amdgcn-amd-amdhsa", "-mcpu=" + target} + flags, lists);
    return lists;
  }
  Words arguments = language == "hip" ? Words{"-xhip", "-nogpuinc", "--offload-device-only"}
                                      : Words{"-xc", "-fopenmp", "--offload-device-only"};
  for (const std::string &target : targets)
    arguments.push_back("--offload-arch=" + target);
  readJobs(arguments + flags, lists);
  return lists;
}

void compare(const std::string &language, const Words &targets, const Words &options,
             const Words &clangFlags, const std::string &version = "6") {
  CAPTURE(language, options, version);
  Lists expected =
      clangLists(language, targets, clangFlags + Words{"-mcode-object-version=" + version});
  const Outcome listed =
      Scratch().bcresolve(Words{"ls", "--json", "--device-lib-path", deviceLibraries("6.4.3"),
                                "--language", language, "--code-object-version", version} +
                          options + targets);
  REQUIRE(listed.status == 0);
  // Each list starts anew with the library that the first starts with.
  std::vector<Words> lists;
  const Words paths = listed.jsonAll("results.*.files.*.path");
  for (const std::string &path : paths) {
    if (path == paths.front())
      lists.emplace_back();
    lists.back().push_back(path);
  }
  const Words processors = listed.jsonAll("results.*.processor");
  REQUIRE(lists.size() == targets.size());
  for (size_t index = 0; index < targets.size(); ++index) {
    CAPTURE(targets[index]);
    CHECK(lists[index] == expected[processors[index]]);
  }
}

void compareVersions(const std::string &language) {
  Words processors = commonProcessors();
  compare(language, processors, {}, {});
  const auto isGeneric = [](const std::string &name) {
    return name.find("generic") != std::string::npos;
  };
  processors.erase(std::remove_if(processors.begin(), processors.end(), isGeneric),
                   processors.end());
  compare(language, processors, {}, {}, "4");
  compare(language, processors, {}, {}, "5");
}

void compareSwitches(const std::string &language,
                     const std::vector<std::pair<Words, Words>> &rows) {
  const Words processors = commonProcessors();
  for (const auto &[options, clangFlags] : rows)
    compare(language, processors, options, clangFlags);
}

} // namespace

TEST_CASE("the list is clang's for every processor and code object version",
          "[slow][uninstrumented]") {
  compareVersions(GENERATE("hip", "opencl", "openmp"));
}

TEST_CASE("the list is clang's under each switch of HIP and OpenMP", "[slow][uninstrumented]") {
  compareSwitches(
      GENERATE("hip", "openmp"),
      {{{"--daz"}, {"-fgpu-flush-denormals-to-zero"}},
       {{"--no-daz"}, {"-fno-gpu-flush-denormals-to-zero"}},
       {{"--finite-only"}, {"-ffinite-math-only"}},
       {{"--unsafe-math"}, {"-funsafe-math-optimizations"}},
       {{"--fast-math"}, {"-ffast-math"}},
       {{"--correctly-rounded-sqrt"}, {"-fhip-fp32-correctly-rounded-divide-sqrt"}},
       {{"--no-correctly-rounded-sqrt"}, {"-fno-hip-fp32-correctly-rounded-divide-sqrt"}},
       // For OpenMP, clang 19 ignores this flag unless it is addressed to the device.
       {{"--wave", "64"}, {"-Xarch_device", "-mwavefrontsize64"}}});
}

// clang has no OpenCL switch for --no-daz or --no-correctly-rounded-sqrt.
TEST_CASE("the list is clang's under each switch of OpenCL", "[slow][uninstrumented]") {
  compareSwitches("opencl",
                  {{{"--daz"}, {"-cl-denorms-are-zero"}},
                   {{"--finite-only"}, {"-cl-finite-math-only"}},
                   {{"--unsafe-math"}, {"-cl-unsafe-math-optimizations"}},
                   {{"--fast-math"}, {"-cl-fast-relaxed-math"}},
                   {{"--correctly-rounded-sqrt"}, {"-cl-fp32-correctly-rounded-divide-sqrt"}},
                   {{"--wave", "64"}, {"-mwavefrontsize64"}}});
}

TEST_CASE("the list is clang's for wave 32 and for target IDs with features") {
  const std::string language = GENERATE("hip", "opencl", "openmp");
  compare(language, {"gfx1010", "gfx1100", "gfx1201"}, {"--wave", "32"}, {"-mno-wavefrontsize64"});
  compare(language, {"gfx908:sramecc+:xnack-", "gfx90a:xnack+", "gfx942:sramecc-"}, {}, {});
}

TEST_CASE("the list is clang's for an alias") {
  compare("opencl", {"fiji", "tahiti", "carrizo", "stoney", "hawaii"}, {}, {});
}

TEST_CASE("the list is clang's under AddressSanitizer, with and without xnack") {
  const std::string language = GENERATE("hip", "opencl", "openmp");
  for (const char *target : {"gfx90a:xnack+", "gfx942:xnack+", "gfx90a", "gfx1030"})
    compare(language, {target}, {"--asan"}, {"-fsanitize=address"});
}
