// Which install answers, and what is generated for it.
#include "machine.h"

using namespace bcresolve::test;

namespace {

Words reading(const std::string &name, const std::string &folder = staleFolder) {
  return {"open", folder + "/" + name};
}

Words asking(const std::string &name, unsigned llvm = 19) {
  return asCompiler(llvm) + Words{"access", staleFolder + "/" + name};
}

} // namespace

TEST_CASE("the version in a static LLVM's text decides the install") {
  const Machine machine;
  CHECK(machine.probe(asCompiler(15) + reading("ocml.bc")) == Words{sizeOf("5.2.3")});
  CHECK(machine.probe(asCompiler(19) + reading("ocml.bc")) == Words{sizeOf("6.4.3")});
}

TEST_CASE("of two LLVMs that are not the caller, the older decides") {
  CHECK(Machine().probe(Words{"load", asCompiler(19)[1], "load", asCompiler(15)[1]} +
                        reading("ocml.bc")) == Words{sizeOf("5.2.3")});
}

TEST_CASE("of two LLVMs, the one that makes the call decides") {
  const Words loadReader = {"load", builtFile("test/shim/libshim-mock-llvm-reader.so")};
  CHECK(Machine().probe(asCompiler(15) + loadReader) == Words{sizeOf("6.4.3")});
}

TEST_CASE("an LLVM that is loaded after the first miss still gets what it can read") {
  CHECK(Machine().probe(reading("ocml.bc") + asCompiler(15) + reading("ocml.bc")) ==
        Words{sizeOf("6.4.3"), sizeOf("5.2.3")});
}

TEST_CASE("BCRESOLVE_LLVM overrides the LLVM that was found") {
  const Machine machine;
  const Words actions = asCompiler(19) + reading("ocml.bc");
  CHECK(machine.probe(actions, {{"BCRESOLVE_LLVM", "15"}}) == Words{sizeOf("5.2.3")});
  CHECK(machine.probe(actions, {{"BCRESOLVE_LLVM", "new"}}) == Words{notFound});
}

TEST_CASE("an install that serves the machine's GPU is preferred") {
  const Machine machine;
  machine.link("opt/rocm", "rocm-5.2.3");
  CHECK(machine.probe(reading("ocml.bc")) == Words{sizeOf("5.2.3")});
  for (const char *topology : {"sys/class/kfd/kfd", "sys/devices/virtual/kfd/kfd"})
    machine.write(std::string(topology) + "/topology/nodes/1/properties",
                  "simd_count 192\ngfx_target_version 110000\n");
  CHECK(machine.probe(reading("ocml.bc")) == Words{sizeOf("6.4.3")});
  machine.remove("opt/rocm-6.4.3");
  CHECK(machine.shimmed(Words{probeProgram()} + reading("ocml.bc")).lines() ==
        Words{sizeOf("5.2.3")});
}

TEST_CASE("an ISA file can decide the install, but never comes from a second one") {
  const Machine machine;
  machine.link("opt/rocm", "rocm-5.2.3");
  const Words isa = asking("oclc_isa_version_1100.bc");
  CHECK(machine.probe(isa + reading("ocml.bc")) == Words{"0", sizeOf("6.4.3")});
  const Outcome late =
      machine.shimmed(Words{probeProgram()} + asCompiler() + reading("ocml.bc") + isa);
  CHECK(late.lines() == Words{sizeOf("5.2.3"), notFound});
  CHECK_THAT(late.err,
             mentions("oclc_isa_version_1100.bc is not among") && mentions("--rocm-path"));
}

TEST_CASE("no ABI file is served that the libraries do not know") {
  CHECK(Machine({"5.2.3"}).probe(asking("oclc_abi_version_500.bc") +
                                 asking("oclc_abi_version_600.bc")) == Words{"0", notFound});
  CHECK(Machine({"2.7.0"}).probe(asking("oclc_abi_version_500.bc")) == Words{notFound});
}

TEST_CASE("a damaged install is named, and nothing of it is served") {
  const auto [name, impostor] = GENERATE(table<std::string, std::string>({
      {"oclc_wavefrontsize64_on.bc", "oclc_wavefrontsize64_off.bc"},
      {"oclc_finite_only_on.bc", "oclc_finite_only_off.bc"},
      {"oclc_isa_version_90a.bc", "oclc_isa_version_906.bc"},
      {"ockl.bc", "/dev/null"},
  }));
  const Machine machine(Words{"6.4.3"});
  const std::string path = machine.link(Machine::folderOf("6.4.3") + "/" + name, impostor);
  const Outcome outcome = machine.shimmed(Words{probeProgram()} + reading(name));
  CHECK(outcome.lines() == Words{notFound});
  CHECK_THAT(outcome.err, mentions("cannot use " + path) && mentions("reinstall"));
}

TEST_CASE("passing over a damaged install is said, once and in one line") {
  const Machine machine(Words{"5.2.3"});
  machine.addLibraries("opt/rocm-9\n\033[2J/amdgcn/bitcode");
  machine.write("opt/rocm-9\n\033[2J/amdgcn/bitcode/ocml.bc", "cut");
  const Outcome outcome =
      machine.shimmed(Words{probeProgram()} + reading("ocml.bc") + asking("ockl.bc"));
  CHECK(outcome.lines() == Words{sizeOf("5.2.3"), "0"});
  CHECK_THAT(
      outcome.err,
      mentions("warning: " + machine.path("opt/rocm-9\\n\\x1b[2J/amdgcn/bitcode is passed over")));
  CHECK(outcome.err.find_first_of("\n\033") == outcome.err.size() - 1);
}

TEST_CASE("a bundle that ships no control file gets them all") {
  const Machine machine(noRocm);
  for (const char *name : {"/ocml.bc", "/ockl.bc"})
    machine.write(Machine::folderOf("6.4.3") + name, readFile(deviceLibraries("6.4.3") + name));
  CHECK(machine.probe(asking("oclc_isa_version_90a.bc") + asking("oclc_abi_version_500.bc") +
                      asking("oclc_wavefrontsize64_on.bc") + asking("opencl.bc")) ==
        Words{"0", "0", "0", "0"});
}

TEST_CASE("hip.bc is served empty only for a release in which it is empty") {
  const std::string release = GENERATE("5.2.3", "6.4.3");
  const Machine machine({release});
  machine.remove(Machine::folderOf(release) + "/hip.bc");
  CHECK(machine.probe(asking("hip.bc")) == Words{release == "6.4.3" ? "0" : notFound});
}

TEST_CASE("a folder that exists is completed from itself, never from another install") {
  const Machine machine;
  const std::string relative = Machine::folderOf("5.2.3");
  const std::string folder = machine.path(relative);
  machine.removeRetiredFiles(relative);
  machine.remove(relative + "/opencl.bc");
  CHECK(machine
            .shimmed(Words{probeProgram()} + asCompiler() +
                     Words{"access", folder + "/oclc_daz_opt_on.bc"} +
                     reading("ocml.amdgcn.bc", folder) + reading("opencl.bc", folder) +
                     reading("oclc_isa_version_1100.bc", folder))
            .lines() == Words{"0", sizeOf("5.2.3"), notFound, notFound});
}

TEST_CASE("links in the working directory are completed from the install that they lead to") {
  const Machine machine;
  machine.link("work/opencl.bc", machine.path(Machine::folderOf("5.2.3") + "/opencl.bc"));
  CHECK(machine.probe(asCompiler(19) + reading("ocml.bc", "=.")) == Words{sizeOf("5.2.3")});
  machine.write("work/opencl.bc", readFile(deviceLibraries("5.2.3") + "/opencl.bc"));
  CHECK(machine.probe(asCompiler(19) + reading("ocml.bc", "=.")) == Words{notFound});
}

TEST_CASE("moving the link /opt/rocm does not change a running program's install",
          "[uninstrumented]") {
  const Machine machine;
  const std::string link = machine.link("opt/rocm", "rocm-5.2.3");
  CHECK(machine.probe(reading("ocml.bc") + Words{"shell", "ln -sfn rocm-6.4.3 " + link} +
                      reading("ockl.bc")) == Words{sizeOf("5.2.3"), sizeOf("5.2.3", "ockl.bc")});
}

TEST_CASE("a program's own libbcresolve sees none of the shim's answers") {
  const Machine machine;
  const std::string relative = Machine::folderOf("6.4.3");
  machine.removeRetiredFiles(relative);
  const Words command = {builtCommand("bcresolve"), "ls", "gfx90a", "--explain"};
  const Variables stale = {{"HIP_DEVICE_LIB_PATH", staleFolder}, {"BCRESOLVE_LLVM", "22"}};
  const Outcome expected = machine.alone(command, stale);
  REQUIRE(expected.status == 0);
  const Outcome listed = machine.shimmed(command, stale);
  CHECK(listed.out == expected.out);
  CHECK(listed.err == expected.err);
}
