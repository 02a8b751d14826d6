// Runs the programs of host/, as a JIT's own project would build them against each LLVM. A test's
// tag names the host, which build-host has built as its fixture.
#include "hosts.h"

#include <fmt/core.h>

#include <algorithm>
#include <fnmatch.h>
#include <sstream>

using namespace bcresolve::test;

namespace {

/// From refusals.txt: how many refusals each pattern must match.
std::map<std::string, int> pinnedRefusals(int llvm, const std::string &release,
                                          const std::string &target) {
  std::map<std::string, int> pinned;
  std::istringstream file(readFile(sourceDirectory() + "/test/jit/refusals.txt"));
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string ofLlvm, ofRelease, ofTarget, pattern;
    int count = 0;
    if (words >> ofLlvm >> ofRelease >> ofTarget >> count >> std::ws &&
        std::getline(words, pattern) &&
        Words{ofLlvm, ofRelease, ofTarget} == Words{std::to_string(llvm), release, target})
      pinned[pattern] = count;
  }
  return pinned;
}

void checkSameAsPlainLinker(int llvm, const char *release, const char *target) {
  CAPTURE(release, target);
  const bool hasOpenCl = release != std::string("7.1") && release != std::string("10.1");
  const Scratch machineWithoutHip;
  const Outcome compared =
      run(Words{hostProgram(llvm, "compare-links"), deviceLibraries(release), target} +
              (hasOpenCl ? Words{"opencl"} : Words{}) + Words{"ocml", "ockl"},
          {{"BCRESOLVE_SYSROOT", machineWithoutHip.root()}});
  REQUIRE(compared.status == 0);
  // The last line counts the functions; each line before it is a refusal.
  Words refusals = compared.lines();
  CHECK(std::stoi(refusals.back()) > (hasOpenCl ? 12000 : 800));
  refusals.pop_back();
  const std::map<std::string, int> pinned = pinnedRefusals(llvm, release, target);
  std::map<std::string, int> found;
  for (const std::string &refusal : refusals) {
    const auto match = std::find_if(pinned.begin(), pinned.end(), [&](const auto &entry) {
      return fnmatch(entry.first.c_str(), refusal.c_str(), 0) == 0;
    });
    ++found[match == pinned.end() ? refusal : match->first];
  }
  for (const auto &[pattern, count] : pinned) {
    CAPTURE(pattern);
    CHECK(found[pattern] == count);
    found.erase(pattern);
  }
  for (const auto &unexpected : found)
    FAIL_CHECK("not in refusals.txt: " << unexpected.first);
}

/// With 6.4.3 first in the search and 5.2.3 behind it.
void checkExample(int llvm, const std::string &expectedRoot) {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm-6.4.3/amdgcn/bitcode", "6.4.3");
  scratch.addLibraries("opt/rocm-5.2.3/amdgcn/bitcode", "5.2.3");
  const std::string object = scratch.path("gelu.hsaco");
  const Outcome compiled =
      run({hostProgram(llvm, "example/example-jit"), "gfx1030", object}, scratch.variables());
  REQUIRE(compiled.status == 0);
  if (expectedRoot == "rocm-6.4.3")
    CHECK_THAT(compiled.err, isEmpty());
  else
    CHECK_THAT(compiled.err, mentions("warning: ") && mentions("rocm-6.4.3"));
  CHECK_THAT(compiled.out, mentions("wave size 32") && mentions(expectedRoot));

  const Outcome code = run({systemProgram("llvm-objdump-22"), "-d", "-T", object}, {});
  CHECK_THAT(code.out, mentions("gelu.kd") && mentions("v_exp_f32") && !mentions("*UND*") &&
                           !mentions("s_swappc"));
}

void checkLoadsBesideOwnLlvm(int llvm, const Words &forms = {"shared", "static"}) {
  for (const std::string &form : forms) {
    const Outcome outcome = run({hostProgram(llvm, "own-llvm-" + form),
                                 builtFile(LIB_DIR "/libbcresolve.so"), input("exp.ll")},
                                {{"HIP_DEVICE_LIB_PATH", deviceLibraries("5.2.3")}});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, mentions("bytes; 0 options were added"));
  }
}

/// A few functions of each release, for each chip.
void checkSweepSample(int llvm) {
  Words command = {builtFile("test/sweep/sweep"), "code", "sample=4",
                   fmt::format("llvm-{}={}", llvm, hostProgram(llvm, "link-kernels"))};
  for (const char *release : {"2.7.0", "5.2.3", "6.4.3", "7.1", "10.1"})
    command.push_back(fmt::format("rocm-{}={}", release, deviceLibraries(release)));
  const Outcome swept = run(command, {{"PATH", std::getenv("PATH")}});
  REQUIRE(swept.status == 0);
  const std::string label = "Sound code objects: ";
  CHECK(std::stoi(swept.out.substr(swept.out.find(label) + label.size())) >
        (llvm == 15 ? 35 : 140));
}

} // namespace

TEST_CASE("a host on LLVM 15 builds from a moved package and gets libraries that it can read",
          "[llvm-15]") {
  checkExample(15, "rocm-5.2.3");
  checkSameAsPlainLinker(15, "5.2.3", "gfx90a");
  checkSameAsPlainLinker(15, "2.7.0", "gfx906");
  checkLoadsBesideOwnLlvm(15);
  checkSweepSample(15);

  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "6.4.3");
  const auto refusal = [&](const char *target) {
    return run({hostProgram(15, "example/example-jit"), target, scratch.path("out")},
               scratch.variables())
        .err;
  };
  CHECK_THAT(refusal("gfx90a"), mentions("written by LLVM 19, which LLVM 15 cannot read"));
  CHECK_THAT(refusal("gfx942"), mentions("LLVM 15 does not know gfx942"));

  // This LLVM ignores the module's flag, so the flag must not choose the ABI constant.
  std::string version5 = readFile(input("code-object-4.ll"));
  version5.replace(version5.find("i32 400"), 7, "i32 500");
  CHECK_THAT(run({hostProgram(15, "link-in-threads"), scratch.write("version-5.ll", version5)},
                 {{"HIP_DEVICE_LIB_PATH", deviceLibraries("5.2.3")}})
                 .err,
             mentions("--amdhsa-code-object-version=5"));
}

TEST_CASE("a host on LLVM 19 builds with add_subdirectory, and links every release", "[llvm-19]") {
  checkExample(19, "rocm-6.4.3");
  checkSameAsPlainLinker(19, "10.1", "gfx942");
  checkSameAsPlainLinker(19, "7.1", "gfx1100");
  checkSameAsPlainLinker(19, "6.4.3", "gfx1100");
  checkSameAsPlainLinker(19, "2.7.0", "gfx803");
  checkLoadsBesideOwnLlvm(19);
  checkSweepSample(19);
}

TEST_CASE("a host on LLVM 22 gets every function as llvm::Linker would link it", "[llvm-22]") {
  checkExample(22, "rocm-6.4.3");
  checkSameAsPlainLinker(22, "10.1", "gfx1100");
  checkSameAsPlainLinker(22, "7.1", "gfx942");
  checkSameAsPlainLinker(22, "6.4.3", "gfx942");
  checkSameAsPlainLinker(22, "6.4.3", "gfx1201");
  checkSameAsPlainLinker(22, "5.2.3", "gfx1030");
  checkSameAsPlainLinker(22, "2.7.0", "gfx906");
  checkLoadsBesideOwnLlvm(22);
  checkSweepSample(22);
}

TEST_CASE("a host on LLVM 23 gets every function as llvm::Linker would link it", "[llvm-23]") {
  checkExample(23, "rocm-6.4.3");
  checkSameAsPlainLinker(23, "10.1", "gfx1201");
  checkSameAsPlainLinker(23, "6.4.3", "gfx1100");
  checkLoadsBesideOwnLlvm(23, {"static"});
  checkSweepSample(23);
}

TEST_CASE("ROCm 10.1's maths gives the same bits from LLVM 19's link as from 22's", "[llvm-19]") {
  const Outcome swept =
      run({builtFile("test/sweep/sweep"), "maths", "gfx1030", "sample=100",
           "llvm-19=" + hostProgram(19, "link-kernels"), "rocm-10.1=" + deviceLibraries("10.1")},
          {});
  INFO(swept.out);
  CHECK(swept.status == 0);
  CHECK_THAT(swept.out, mentions("with LLVM 19's link: 100\n"));
}

TEST_CASE("a sample of each release's maths is within its limits on the emulator", "[llvm-22]") {
  const std::string release = GENERATE("2.7.0", "5.2.3", "6.4.3", "7.1", "10.1");
  const Words sweep = {builtFile("test/sweep/sweep"), "maths", "sample=10",
                       fmt::format("rocm-{}={}", release, deviceLibraries(release))};
  for (const Words &way : {Words{}, Words{"quick", "seed=2"}}) {
    const Outcome swept = run(sweep + way, {});
    INFO(swept.out);
    CHECK(swept.status == 0);
    CHECK_THAT(swept.out, mentions("| gfx1030 | 10 | 0 | 0 |"));
  }
}

TEST_CASE("each function that some release gets wrong is right in all", "[llvm-22]") {
  Words sweep = {builtFile("test/sweep/sweep"), "maths", "gfx803"};
  for (const char *release : {"2.7.0", "5.2.3", "6.4.3", "10.1"})
    sweep.push_back(fmt::format("rocm-{}={}", release, deviceLibraries(release)));
  for (const char *start :
       {"atan2pi_f16", "cacos",  "casin",     "catan",      "cdiv",      "clog", "cospi",
        "expm1",       "fmax_2", "fmin_2",    "i1_f64",     "ilogb_f64", "j1",   "len3_f16",
        "len4_f16",    "lgamma", "log1p_f64", "nextafter",  "round",     "sin_", "sincospi",
        "sinh",        "sinpi",  "tanh",      "tgamma_f32", "y1"})
    sweep.push_back(std::string("__ocml_") + start);
  const Outcome swept = run(sweep, {});
  INFO(swept.out);
  CHECK(swept.status == 0);
  CHECK_THAT(swept.out, mentions("| 10.1 | gfx803 | 77 | 0 | 0 |"));
}

TEST_CASE("links from many threads are clean under ThreadSanitizer", "[thread-sanitizer]") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("bitcode");
  const std::string program = builtFile("test/jit/thread-sanitizer/build/link-in-threads");
  // GCC 12's runtime cannot start under the wider address randomisation of newer kernels.
  const Outcome outcome =
      run({systemProgram("setarch"), "--addr-no-randomize", program, input("exp.ll"),
           input("wave-sum.ll"), input("four-functions.ll"), input("many-functions.ll")},
          {{"HIP_DEVICE_LIB_PATH", folder}});
  CHECK(outcome.err.empty());
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, mentions("480 of 480 links match"));
}

TEST_CASE("the benchmark runs, and every recipe gives a complete module", "[wheel]") {
  deviceLibraries("6.4.3");
  const Outcome outcome =
      run({sourceDirectory() + "/tools/dev/benchmark", "smoke"},
          {{"PATH", std::getenv("PATH")}, {"BCRESOLVE_BUILD_DIR", buildDirectory()}});
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, mentions("| bcresolve |") && mentions("comgr's link action"));
  CHECK_THAT(readFile(buildDirectory() + "/speed.svg"), mentions("OpenCL source"));
}
