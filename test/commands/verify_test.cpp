// `verify` and `doctor`. A launch here is real HIP on the mock driver, never a GPU.
#include "testing.h"

using namespace bcresolve::test;

namespace {

Outcome withHip(const std::string &hip, const Words &arguments, const Variables &variables) {
  return Scratch().bcresolve(arguments + Words{"--hip-library", hipLibrary(hip),
                                               "--device-lib-path",
                                               deviceLibraries(hip == "5.2.3" ? hip : "6.4.3")},
                             variables);
}

Words stages(const Outcome &verified) {
  return verified.jsonAll("results.0.checks.*.status");
}

Words soundWithGpuStage(const std::string &status) {
  return {"passed", "passed", "passed", "passed", status};
}

Outcome doctor(const Scratch &scratch, const Variables &extra = {}, const Words &options = {}) {
  // The mock, with no GPU, keeps HIP away from any real one.
  Variables variables = onMock("", extra);
  variables["BCRESOLVE_SYSROOT"] = scratch.root();
  return run(withoutPrivileges(Words{builtCommand("bcresolve"), "doctor"} + options),
             scratch.variables(variables));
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

TEST_CASE("doctor warns of a GPU that HIP on the mock passes over") {
  checkAdvice(withHip("5.2.3", {"doctor"}, onMock("gfx1100,gfx90a")).out,
              "HIP does not see the gfx1100", "ROCR_VISIBLE_DEVICES");
}

TEST_CASE("doctor finds a hidden GPU whose device may not be opened") {
  const Scratch scratch;
  addTopology(scratch, {90010, 90010});
  for (const char *device : {"dev/kfd", "dev/dri/renderD128", "dev/dri/renderD129"})
    scratch.write(device, "");
  run({"/bin/chmod", "000", scratch.path("dev/dri/renderD128")}, {});
  checkAdvice(doctor(scratch, {{"HIP_VISIBLE_DEVICES", "1"}}).out,
              "renderD128 is there, but this user is not permitted", "usermod");
}

TEST_CASE("under a mock of WSL, doctor takes the GPU from HIP") {
  const Scratch scratch;
  scratch.write("dev/dxg", "");
  const Outcome examined =
      withHip("5.2.3", {"doctor", "--sysroot", scratch.root()}, onMock("gfx1030"));
  CHECK(examined.status == 0);
  CHECK_THAT(examined.out, mentions("gfx1030: link, compile, inspect, host and gpu passed") &&
                               !mentions("modprobe"));
  checkRefusal(scratch.bcresolve({"ls"}), 1, "under WSL", "bcresolve doctor");
}

TEST_CASE("doctor finds no problem on a sound mock machine, and shows an override") {
  const Outcome examined =
      withHip("5.2.3", {"doctor"}, onMock("gfx1032", {{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"}}));
  CHECK(examined.status == 0);
  CHECK_THAT(examined.out, mentions("gfx1032, run as gfx1030") && mentions("passed    access") &&
                               mentions("gfx1030: link, compile, inspect, host and gpu passed"));
}

TEST_CASE("doctor reports a failed launch on the mock, and an override of another family") {
  const Outcome examined =
      withHip("5.2.3", {"doctor"},
              onMock("gfx1010", {{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"}, {"MOCK_GPU_PLUGIN", ""}}));
  CHECK(examined.status == 1);
  checkAdvice(examined.out, "another family", "unset HSA_OVERRIDE_GFX_VERSION");
  checkAdvice(examined.out, "the gpu stage failed", "dmesg");
}

TEST_CASE("doctor blames the right thing when HIP on the mock sees no GPU") {
  const auto report = [](const std::string &gpu, const Variables &variables) {
    return withHip("5.2.3", {"doctor"}, onMock(gpu, variables)).out;
  };
  checkAdvice(report("gfx1100", {}), "finds no GPU", "a HIP runtime that supports gfx1100");
  checkAdvice(report("gfx1032", {{"HSA_OVERRIDE_GFX_VERSION", "10.3"}}), "finds no GPU",
              "HSA_OVERRIDE_GFX_VERSION");
  checkAdvice(report("gfx90a", {{"HIP_VISIBLE_DEVICES", "0\r"}}), "HIP_VISIBLE_DEVICES='0\\r'",
              "unset HIP_VISIBLE_DEVICES");
}

TEST_CASE("doctor says what to install on a machine with no ROCm and no GPU") {
  const Scratch scratch;
  const Outcome examined = doctor(scratch);
  CHECK(examined.status == 1);
  checkAdvice(examined.out, "FAILED    install", "rocm-device-libs");
  const Outcome json = doctor(scratch, {}, {"--json"});
  CHECK(json.jsonAll("results.0.checks.*.name") ==
        Words{"install", "variables", "gpu", "access", "hip", "verify"});
  CHECK(json.json("ok") == "false");
}

TEST_CASE("doctor passes a build machine, and fails it for a wrong variable") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm-5.2.3/amdgcn/bitcode", "5.2.3");
  const Outcome sound = doctor(scratch);
  CHECK(sound.status == 0);
  CHECK_THAT(sound.out, mentions("nothing was launched"));
  const Outcome stale = doctor(scratch, {{"HIP_PATH", scratch.path("opt/rocm-5.2.3/hip")}});
  CHECK(stale.status == 1);
  checkAdvice(stale.out, "FAILED    variables HIP_PATH",
              "export HIP_PATH=" + scratch.path("opt/rocm-5.2.3\n"));
}

TEST_CASE("doctor tells an absent device from one that is not permitted") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  addTopology(scratch, {90010});
  checkAdvice(doctor(scratch).out, "/dev/kfd is absent, although", "--device=/dev/kfd");

  run({"/bin/chmod", "060", scratch.write("dev/kfd", "")}, {});
  const Outcome refused = doctor(scratch);
  CHECK(refused.status == 1);
  checkAdvice(refused.out, "/dev/kfd is there, but this user is not permitted", "usermod -aG");
  CHECK(run(withoutPrivileges({builtCommand("bcresolve"), "link", input("exp.ll"), "-o", "-"}),
            scratch.variables())
            .status == 0);

  scratch.write("dev/kfd", "");
  checkAdvice(doctor(scratch).out, "renderD128 is absent", "--device=/dev/dri");
}

TEST_CASE("colour appears only on a terminal, and not with NO_COLOR") {
  const Scratch scratch;
  const Words inTerminal = {systemProgram("script"), "-qc", "\"$BCRESOLVE\" doctor", "/dev/null"};
  Variables variables = onMock("", {{"BCRESOLVE", builtCommand("bcresolve")}, {"TERM", "xterm"}});
  variables["BCRESOLVE_SYSROOT"] = scratch.root();
  CHECK_THAT(run(inTerminal, variables).out, mentions("\033["));
  CHECK_THAT(scratch.bcresolve({"doctor"}, variables).out,
             mentions("FAILED") && !mentions("\033["));
  variables["NO_COLOR"] = "1";
  CHECK_THAT(run(inTerminal, variables).out, mentions("FAILED") && !mentions("\033["));
}
