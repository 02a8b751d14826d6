// A launch here is real HIP on the mock driver, never a GPU.
#include "testing.h"

using namespace bcresolve::test;

namespace {

Words stages(const Outcome &verified) {
  return verified.jsonAll("results.0.checks.*.status");
}

Words soundWithGpuStage(const std::string &status) {
  return {"passed", "passed", "passed", "passed", status};
}

} // namespace

TEST_CASE("verify passes on the mock which runs the kernel on the emulator") {
  const std::string hip = GENERATE("5.2.3", "6.3.3");
  for (const Words &options : {Words{}, Words{"--wave", "64", "--fast-math"}, Words{"--daz"}}) {
    const Outcome verified =
        withHip(hip, Words{"verify", "--json", "--require-gpu"} + options, onMock("gfx1030"));
    CHECK(verified.status == 0);
    CHECK(verified.json("results.0.target") == "gfx1030");
    CHECK(stages(verified) == soundWithGpuStage("passed"));
    CHECK(verified.json("results.0.ran_on_gpu") == "true");
  }
}

TEST_CASE("verify fails on the mock when a launch writes nothing or wrong values", "[slow]") {
  // The faults are the mock's, so the runtimes take them in turn.
  bool isOld = false;
  for (const Words &row : std::vector<Words>{{"nothing-runs", "left the sentinel", "dmesg"},
                                             {"wrong-denormals", "f32", "denormal mode"},
                                             {"no-lds", "the group's LDS", "on the emulator"}}) {
    isOld = !isOld;
    const Outcome verified = withHip(isOld ? "5.2.3" : "6.3.3", {"verify"},
                                     onMock("gfx90a", {{"MOCK_GPU_FAULT", row[0]}}));
    CHECK(verified.status == 1);
    CHECK_THAT(verified.out, mentions("passed    host") && mentions("FAILED    gpu") &&
                                 !mentions("Verified") && !mentions("reinstall"));
    checkAdvice(verified.out, row[1], row[2]);
  }
}

TEST_CASE("verify fails on the mock when denormals are kept that should be flushed") {
  checkAdvice(withHip("6.3.3", {"verify", "--daz"},
                      onMock("gfx942", {{"MOCK_GPU_FAULT", "wrong-denormals"}}))
                  .out,
              "* 0.0625 in f32 is 7.34683969e-40, not 0", "denormal mode");
}

TEST_CASE("a launch that hangs on the mock is stopped at the time limit") {
  const Outcome verified = withHip(GENERATE("5.2.3", "6.3.3"), {"verify", "--timeout", "3"},
                                   onMock("gfx90a", {{"MOCK_GPU_FAULT", "hang"}}));
  CHECK(verified.status == 1);
  checkAdvice(verified.out, "did not finish within 3 s", "--timeout");
}

TEST_CASE("with no GPU the launch is skipped, unless one is required") {
  const std::string hip = GENERATE("5.2.3", "6.3.3");
  const Outcome verified = withHip(hip, {"verify", "gfx90a"}, onMock(""));
  CHECK(verified.status == 0);
  CHECK_THAT(verified.out,
             mentions("skipped   gpu") && mentions("finds no GPU") && !mentions("Verified"));
  const Outcome required =
      withHip(hip, {"verify", "gfx90a", "--require-gpu", "--json"}, onMock(""));
  CHECK(required.status == 1);
  CHECK(stages(required) == soundWithGpuStage("skipped"));
  checkRefusal(withHip(hip, {"verify"}, onMock("")), 1, "shows no AMD GPU", "name a target");
}

TEST_CASE("verify launches on each mock GPU that runs the target, and on no other") {
  const std::string hip = GENERATE("5.2.3", "6.3.3");
  const Variables machine = onMock("gfx90a:xnack-,gfx1030,gfx90a:xnack-");
  const Outcome all = withHip(hip, {"verify", "--json"}, machine);
  CHECK(all.jsonAll("results.*.target") == Words{"gfx90a", "gfx1030"});
  CHECK(all.jsonAll("results.*.ran_on_gpu") == Words{"true", "true"});
  CHECK_THAT(all.json("results.0.checks.4.message"),
             mentions("device 0") && !mentions("device 1") && mentions("device 2"));
  const Outcome other = withHip(hip, {"verify", "gfx90a:xnack+"}, machine);
  CHECK(other.status == 0);
  checkAdvice(other.out, "no GPU here runs gfx90a:xnack+", "leave out the target");
}

TEST_CASE("a code object that HIP on the mock refuses gets advice that can be followed") {
  checkAdvice(withHip("5.2.3", {"verify", "--code-object-version", "5"}, onMock("gfx90a")).out,
              "hipModuleLoadData failed", "--code-object-version 4");
  checkAdvice(withHip("6.3.3", {"verify", "gfx11-generic"}, onMock("gfx1100")).out,
              "hipModuleLoadData failed", "the target gfx1100");
}

TEST_CASE("every maths switch and wave size verifies on the emulator with each generation",
          "[slow][uninstrumented]") {
  const std::string release = GENERATE("2.7.0", "5.2.3", "6.4.3");
  for (const Words &options :
       std::vector<Words>{{"gfx803"},
                          {"gfx906", "--daz"},
                          {"gfx906", "--finite-only"},
                          {"gfx906", "--unsafe-math"},
                          {"gfx906", "--fast-math"},
                          {"gfx803", "--no-daz", "--no-correctly-rounded-sqrt"},
                          {"gfx1010", "--wave", "32"},
                          {"gfx1010", "--wave", "64"}}) {
    const Outcome verified = Scratch().bcresolve(
        Words{"verify", "--json", "--device-lib-path", deviceLibraries(release)} + options,
        onMock(""));
    CAPTURE(release, options, verified.jsonAll("results.0.checks.*.message"));
    CHECK(stages(verified) == soundWithGpuStage("skipped"));
  }
}

TEST_CASE("a HIP library that cannot be used fails the stage") {
  for (const char *library : {"/absent/libamdhip64.so", "libm.so.6"}) {
    const Outcome verified = Scratch().bcresolve(
        {"verify", "gfx90a", "--hip-library", library, "--rocm-path", deviceLibraries("5.2.3")});
    CHECK(verified.status == 1);
    checkAdvice(verified.out, "cannot load HIP", "--hip-library");
  }
}

TEST_CASE("libraries newer than the runtime get a warning from verify and doctor") {
  const auto messages = [](const Words &command, const std::string &release) {
    const Outcome outcome =
        Scratch().bcresolve(command + Words{"--rocm-path", deviceLibraries(release),
                                            "--hip-library", hipLibrary("5.2.3")},
                            onMock("gfx90a"));
    return outcome.out + outcome.err;
  };
  for (const Words &command : {Words{"verify", "gfx90a"}, Words{"doctor"}}) {
    checkAdvice(messages(command, "6.4.3"), "newer than the runtime, HIP 5.2", "one ROCm release");
    CHECK_THAT(messages(command, "5.2.3"), !mentions("newer than"));
  }
}

TEST_CASE("libraries a whole major release older than the runtime get a warning") {
  const auto messages = [](const std::string &version, const std::string &root,
                           const std::string &release) {
    const Scratch scratch;
    scratch.addLibraries(root + "/amdgcn/bitcode", release);
    return scratch
        .bcresolve(
            {"verify", "gfx90a", "--sysroot", scratch.root(), "--hip-library",
             builtFile("test/faults/libfailing-hip.so")},
            onMock("gfx90a", {{"REAL_HIP", hipLibrary("5.2.3")}, {"HIP_CLAIMED_VERSION", version}}))
        .err;
  };
  checkAdvice(messages("60300000", "opt/rocm-5.2.3", "5.2.3"),
              "(ROCm 5.2.3) are much older than the runtime, HIP 6.3", "one ROCm release");
  CHECK_THAT(messages("70000000", "opt/rocm", "5.2.3"),
             mentions("(ROCm 5.4 or earlier) are much older"));
  CHECK_THAT(messages("70000000", "opt/rocm-6.4.3", "6.4.3"), isEmpty());
}

TEST_CASE("a HIP that is there but lacks a dependency is not taken for absent") {
  const Scratch scratch;
  std::string library = readFile(builtFile("test/faults/libfailing-hip.so"));
  library.replace(library.find("libc.so.6"), 4, "libq");
  scratch.write("lib/libamdhip64.so.7", library);
  // These hide the machine's own.
  for (const char *name : {"libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"})
    scratch.write(std::string("lib/") + name, library);
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const Outcome verified =
      scratch.bcresolve({"verify", "gfx90a"}, {{"LD_LIBRARY_PATH", scratch.path("lib")}});
  CHECK(verified.status == 1);
  checkAdvice(verified.out, "libq.so.6", "repair that install");
}

TEST_CASE("libraries after ROCm 7.2 are newer only than a HIP before 7") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm-10.1.0/amdgcn/bitcode", "5.2.3");
  const auto messages = [&](const std::string &version) {
    return scratch
        .bcresolve(
            {"verify", "gfx90a", "--sysroot", scratch.root(), "--hip-library",
             builtFile("test/faults/libfailing-hip.so")},
            onMock("gfx90a", {{"REAL_HIP", hipLibrary("5.2.3")}, {"HIP_CLAIMED_VERSION", version}}))
        .err;
  };
  CHECK_THAT(messages("71600000"), isEmpty());
  CHECK_THAT(messages("60400000"), mentions("(ROCm 10.1.0) are newer than the runtime, HIP 6.4"));
}
