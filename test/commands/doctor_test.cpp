// A launch here is real HIP on the mock driver, never a GPU.
#include "testing.h"

using namespace bcresolve::test;

namespace {

Outcome doctor(const Scratch &scratch, const Variables &extra = {}, const Words &options = {}) {
  // The mock, with no GPU, keeps HIP away from any real one.
  Variables variables = onMock("", extra);
  variables["BCRESOLVE_SYSROOT"] = scratch.root();
  return run(withoutPrivileges(Words{builtCommand("bcresolve"), "doctor"} + options),
             scratch.variables(variables));
}

} // namespace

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
  const Outcome examined = withHip("5.2.3", {"doctor"},
                                   onMock("gfx1010", {{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"},
                                                      {"MOCK_GPU_FAULT", "nothing-runs"}}));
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

TEST_CASE("doctor offers env only where it cures the variables") {
  const Scratch scratch;
  const auto offersEnv = mentions("eval \"$(bcresolve env)\"");
  CHECK_THAT(doctor(scratch, {{"ROCM_PATH", "/gone"}}).out, !offersEnv);
  scratch.addLibraries("opt/rocm-5.2.3/amdgcn/bitcode", "5.2.3");
  CHECK_THAT(doctor(scratch, {{"ROCM_PATH", "/gone"}}).out, offersEnv);
  CHECK_THAT(doctor(scratch, {{"HIP_PATH", "/gone"}}).out, !offersEnv);
}

TEST_CASE("doctor warns of a mock GPU without PCIe atomics, on which the test kernel still runs") {
  const Outcome examined =
      withHip("6.3.3", {"doctor"}, onMock("gfx90a", {{"MOCK_GPU_NO_ATOMICS", "1"}}));
  CHECK(examined.status == 0);
  checkAdvice(examined.out, "node 1 has no PCIe atomics", "slot");
  CHECK_THAT(examined.out, mentions("host and gpu passed"));
}

TEST_CASE("a link between two GPUs needs no atomics") {
  const Scratch scratch;
  addTopology(scratch, {90010, 90010});
  const std::string links = "sys/class/kfd/kfd/topology/nodes/1/io_links/";
  scratch.write(links + "0/properties", "type 2\nnode_from 1\nnode_to 0\nflags 1\n");
  scratch.write(links + "1/properties", "type 2\nnode_from 1\nnode_to 2\nflags 13\n");
  CHECK_THAT(doctor(scratch).out, mentions("node 1: gfx90a") && !mentions("atomics"));
}

TEST_CASE("doctor verifies its first choice, and names it") {
  const Scratch scratch;
  const std::string current = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "10.1");
  const std::string old = scratch.addLibraries("usr/lib64/amdgcn/bitcode", "5.2.3");
  const Outcome sound = doctor(scratch);
  CHECK(sound.status == 0);
  CHECK_THAT(sound.out, mentions("the libraries were those in " + current));

  scratch.write("opt/rocm/amdgcn/bitcode/ocml.bc", "cut");
  const Outcome damaged = doctor(scratch);
  checkAdvice(damaged.out, current + " is passed over", "repair");
  CHECK_THAT(damaged.out, mentions("the libraries were those in " + old));
  CHECK(damaged.out.find("is passed over") == damaged.out.rfind("is passed over"));
}

TEST_CASE("doctor verifies the targets that it is given, and no other") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const Outcome examined = doctor(scratch, {}, {"gfx1030", "gfx1100"});
  CHECK(examined.status == 1);
  CHECK_THAT(examined.out, mentions("gfx1030: link, compile") && !mentions("gfx90a: "));
  checkAdvice(examined.out, "gfx1100: the device libraries do not support", "install a ROCm");
  CHECK(doctor(scratch, {}, {"gfx10300"}).status != 0);
}

TEST_CASE("doctor fails if its first choice cannot compile for the GPU") {
  const Scratch scratch;
  const std::string first = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string second = scratch.addLibraries("opt/rocm-6.4.3/amdgcn/bitcode");
  const Outcome examined = scratch.bcresolve(
      {"doctor", "--hip-library", hipLibrary("6.3.3")},
      onMock("gfx1100", {{"CMAKE_PREFIX_PATH",
                          scratch.path("opt/rocm") + ":" + scratch.path("opt/rocm-6.4.3")}}));
  CHECK(examined.status == 1);
  checkAdvice(examined.out, "the first choice, " + first + ", cannot compile",
              "point ROCM_PATH at " + scratch.path("opt/rocm-6.4.3"));
  CHECK_THAT(examined.out, mentions("the libraries were those in " + second));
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
  variables["BCRESOLVE_BUILT_IN"] = "0";
  variables["BCRESOLVE_SYSROOT"] = scratch.root();
  CHECK_THAT(run(inTerminal, variables).out, mentions("\033["));
  CHECK_THAT(scratch.bcresolve({"doctor"}, variables).out,
             mentions("FAILED") && !mentions("\033["));
  variables["NO_COLOR"] = "1";
  CHECK_THAT(run(inTerminal, variables).out, mentions("FAILED") && !mentions("\033["));
}
