// The machine's GPUs, from a written topology and beside real HIP on the mock driver.
#include "testing.h"

#include <algorithm>

using namespace bcresolve::test;

namespace {

struct Machine : Scratch {
  explicit Machine(const std::vector<unsigned> &gfxVersions) {
    addLibraries("opt/rocm/amdgcn/bitcode");
    addTopology(*this, gfxVersions);
  }
  Words targets(const Variables &variables = {}) const {
    return bcresolve({"ls", "--json"}, variables).jsonAll("results.*.target");
  }
};

/// Checks that the default targets are the distinct processors that HIP reports, in its order.
void compareWithHip(const std::string &release, const Variables &settings) {
  const Scratch scratch;
  const Variables variables = scratch.variables(onMock("gfx906,gfx90a,gfx1030", settings));
  Words seenByHip;
  for (const std::string &line : probeHip(release, {}, variables).lines())
    if (const std::string processor = line.substr(0, line.find(':'));
        line.rfind("gfx", 0) == 0 && std::count(seenByHip.begin(), seenByHip.end(), processor) == 0)
      seenByHip.push_back(processor);
  const Outcome listed =
      scratch.bcresolve({"ls", "--json", "--rocm-path", deviceLibraries("5.2.3")}, variables);
  CHECK(listed.jsonAll("results.*.target") == seenByHip);
  CHECK(listed.status == (seenByHip.empty() ? 1 : 0));
}

} // namespace

TEST_CASE("with no target, each kind of GPU in the topology is one") {
  CHECK(Machine({90010}).targets() == Words{"gfx90a"});
  CHECK(Machine({90402, 110001, 90402, 90012}).targets() == Words{"gfx942", "gfx1101", "gfx90c"});
}

TEST_CASE("nodes are in the order of their numbers, and an unreadable one is passed over") {
  std::vector<unsigned> versions(11, 90010);
  versions[1] = 100300;
  versions[9] = 110000;
  const Machine machine(versions);
  CHECK(machine.targets({{"HIP_VISIBLE_DEVICES", "9,1"}}) == Words{"gfx1100", "gfx1030"});
  machine.remove("sys/class/kfd/kfd/topology/nodes/1/properties");
  CHECK(machine.targets({{"HIP_VISIBLE_DEVICES", "0"}}) == Words{"gfx1030"});
}

TEST_CASE("where the machine names no single target, the error says why") {
  checkRefusal(Machine({}).bcresolve({"ls"}), 1, "shows no AMD GPU", "name a target");
  checkRefusal(Machine({0}).bcresolve({"ls"}), 1, "too old to say", "rocminfo");
  checkRefusal(Machine({90010}).bcresolve({"ls"}, {{"HIP_VISIBLE_DEVICES", "1"}}), 1,
               "HIP_VISIBLE_DEVICES='1' hides every GPU", "unset HIP_VISIBLE_DEVICES");
  checkRefusal(Machine({90010, 110000}).bcresolve({"compile", input("exp.ll"), "-o", "out"}), 1,
               "gfx90a and gfx1100", "name one");
}

TEST_CASE("an override changes the default target but not a named one") {
  const Machine machine({100302});
  const Variables variables = {{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"}};
  CHECK(machine.targets(variables) == Words{"gfx1030"});
  CHECK_THAT(machine.bcresolve({"ls", "gfx1032"}, variables).out, mentions("version_1032.bc"));
}

TEST_CASE("a malformed override is ignored, with the line that was meant") {
  const Machine machine({100302});
  const std::vector<std::pair<std::string, std::string>> slips = {
      {"10.3", "=10.3.0"},     {"gfx1030", "=10.3.0"},    {"1030", "=10.3.0"},
      {"10.3.0\r", "=10.3.0"}, {"\"10.3.0\"", "=10.3.0"}, {"9.0.a", "=9.0.10"},
      {"", "unset"},           {"10.3.0.0", "unset"}};
  for (const auto &[value, fix] : slips) {
    const Outcome listed = machine.bcresolve({"ls"}, {{"HSA_OVERRIDE_GFX_VERSION", value}});
    CHECK_THAT(listed.out, mentions("oclc_isa_version_1032.bc"));
    checkAdvice(listed.err, "which ROCm's runtime refuses", fix);
  }
}

TEST_CASE("an override that names no processor is blamed for the failure") {
  const Outcome listed =
      Machine({100302}).bcresolve({"ls"}, {{"HSA_OVERRIDE_GFX_VERSION", "9.9.9"}});
  CHECK(listed.status == 1);
  checkAdvice(listed.err, "'9.9.9', which means gfx999", "unset HSA_OVERRIDE_GFX_VERSION");
}

TEST_CASE("ROCR_VISIBLE_DEVICES selects what it does for real HIP on the mock") {
  const std::string release = GENERATE("5.2.3", "6.3.3");
  for (const char *value : {"",
                            "1",
                            "2,0",
                            "0,0,1",
                            "1,7,0",
                            "-1",
                            "1,-1,0",
                            "1, 2",
                            "1,,2",
                            ",1",
                            "1,",
                            "1x,2",
                            "01",
                            "+1",
                            "0x1",
                            "\"1\"",
                            "1\r",
                            "all",
                            "1,x,,",
                            "0,1,2,,",
                            "1, ,2",
                            "1, ",
                            "++1",
                            "0b1",
                            "0o1",
                            "-0",
                            "GPU-00000000000003e9",
                            "gpu-00000000000003E9,0",
                            "GPU-0000",
                            "1,GPU-00000000000003e9,0"}) {
    CAPTURE(release, value);
    compareWithHip(release, {{"ROCR_VISIBLE_DEVICES", value}});
  }
}

TEST_CASE("HIP_VISIBLE_DEVICES selects what it does for real HIP on the mock") {
  for (const char *value : {"1", "2,0", "0,0,1", "1,7,0", "-1", "1, 2", " 1", "1,,2", "1,", "01",
                            "+1", "\"1\"", "\"1,2\"", "\"1\",\"2\"", "'1'", "1\r", "all"})
    for (const char *release : {"5.2.3", "6.3.3"}) {
      CAPTURE(release, value);
      compareWithHip(release, {{"HIP_VISIBLE_DEVICES", value}});
    }
  // HIP 5 knows no UUID, and takes an empty value for none.
  for (const char *value : {"", "\"\"", "\"1", " \"1\"", "\"1\" ", "GPU-00000000000003e9,0",
                            "GPU-00000000000003E9", "GPU-0000"}) {
    CAPTURE(value);
    compareWithHip("6.3.3", {{"HIP_VISIBLE_DEVICES", value}});
  }
}

TEST_CASE("the variables combine as they do for real HIP on the mock") {
  const std::vector<Variables> cases = {
      {},
      {{"ROCR_VISIBLE_DEVICES", "2,1"}, {"HIP_VISIBLE_DEVICES", "0"}},
      {{"CUDA_VISIBLE_DEVICES", "1"}},
      {{"CUDA_VISIBLE_DEVICES", "1"}, {"HIP_VISIBLE_DEVICES", "2"}},
      {{"CUDA_VISIBLE_DEVICES", "1"}, {"HIP_VISIBLE_DEVICES", ""}},
      {{"GPU_DEVICE_ORDINAL", "1"}},
      {{"HSA_OVERRIDE_GFX_VERSION", "9.0.10"}},
      {{"HSA_OVERRIDE_GFX_VERSION", " 10.3.0"}},
      {{"HSA_OVERRIDE_GFX_VERSION", "+10. 3. 0"}},
      {{"HSA_OVERRIDE_GFX_VERSION_1", "9.0.8"}},
      {{"CUDA_VISIBLE_DEVICES", "1"}, {"HIP_VISIBLE_DEVICES", "\"\""}},
      {{"MOCK_GPU_ABSENT_RENDER_NODE", "128"}},
      {{"MOCK_GPU_ABSENT_RENDER_NODE", "128"}, {"HIP_VISIBLE_DEVICES", "0"}},
      {{"MOCK_GPU_ABSENT_RENDER_NODE", "129"}, {"ROCR_VISIBLE_DEVICES", "1"}},
      {{"MOCK_GPU_ABSENT_RENDER_NODE", "128"}, {"HSA_OVERRIDE_GFX_VERSION_1", "9.0.8"}},
      {{"HSA_OVERRIDE_GFX_VERSION_2", "9.0.8"}, {"HSA_OVERRIDE_GFX_VERSION", "9.0.0"}},
      {{"HSA_OVERRIDE_GFX_VERSION_2", "9.0.8"}, {"ROCR_VISIBLE_DEVICES", "1,2"}},
  };
  for (size_t index = 0; index < cases.size(); ++index) {
    CAPTURE(index);
    compareWithHip("6.3.3", cases[index]);
  }
}
