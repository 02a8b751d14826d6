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

TEST_CASE("verify passes on the mock when the plug-in writes the right values") {
  const std::string hip = GENERATE("5.2.3", "6.3.3");
  for (const Words &options : {Words{}, Words{"--wave", "64", "--fast-math"}}) {
    const Outcome verified =
        withHip(hip, Words{"verify", "--json", "--require-gpu"} + options, onMock("gfx1030"));
    CHECK(verified.status == 0);
    CHECK(verified.json("results.0.target") == "gfx1030");
    CHECK(stages(verified) == soundWithGpuStage("passed"));
    CHECK(verified.json("results.0.ran_on_gpu") == "true");
  }
}

TEST_CASE("verify fails on the mock when a launch writes nothing or wrong values") {
  const std::string hip = GENERATE("5.2.3", "6.3.3");
  for (const Words &row :
       std::vector<Words>{{"MOCK_GPU_PLUGIN", "", "left the sentinel", "dmesg"},
                          {"MOCK_GPU_FAULT", "wrong-sine", "1 wrong value; sin_f32", "reinstall"},
                          {"MOCK_GPU_FAULT", "wrong-wave", "the wave sum", "wave size"}}) {
    const Outcome verified = withHip(hip, {"verify"}, onMock("gfx90a", {{row[0], row[1]}}));
    CHECK(verified.status == 1);
    CHECK_THAT(verified.out, mentions("FAILED    gpu") && !mentions("Verified"));
    checkAdvice(verified.out, row[2], row[3]);
  }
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

TEST_CASE("every maths switch and wave size verifies on the CPU with each generation") {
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
                            onMock(""));
    return outcome.out + outcome.err;
  };
  for (const Words &command : {Words{"verify", "gfx90a"}, Words{"doctor"}}) {
    checkAdvice(messages(command, "6.4.3"), "newer than the runtime, HIP 5.2", "one ROCm release");
    CHECK_THAT(messages(command, "5.2.3"), !mentions("newer than"));
  }
}

TEST_CASE("libraries after ROCm 7.2 are newer only than a HIP before 7") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm-10.1.0/amdgcn/bitcode", "5.2.3");
  const auto messages = [&](const std::string &version) {
    return scratch
        .bcresolve(
            {"verify", "gfx90a", "--sysroot", scratch.root(), "--hip-library",
             builtFile("test/faults/libfailing-hip.so")},
            onMock("", {{"REAL_HIP", hipLibrary("5.2.3")}, {"HIP_CLAIMED_VERSION", version}}))
        .err;
  };
  CHECK_THAT(messages("71600000"), isEmpty());
  CHECK_THAT(messages("60400000"), mentions("(ROCm 10.1.0) are newer than the runtime, HIP 6.4"));
}
