// The order of the search, the choice between installs, and what is reported of them.
#include "testing.h"

using namespace bcresolve::test;

namespace {

Outcome resolve(const Scratch &scratch, const Words &arguments, const Variables &variables = {}) {
  return scratch.bcresolve(Words{"ls", "--json"} + arguments, variables);
}

std::string winner(const Outcome &resolved) {
  return resolved.json("results.0.install.directory");
}

} // namespace

TEST_CASE("each place outranks all that follow it") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> order = {{"HIP_DEVICE_LIB_PATH", "a"},
                                                                  {"DEVICE_LIB_PATH", "b"},
                                                                  {"ROCM_PATH", "c"},
                                                                  {"HIP_PATH", "d"},
                                                                  {"ROCM_HOME", "e"},
                                                                  {"ROCM_ROOT", "f"},
                                                                  {"VIRTUAL_ENV", "g"},
                                                                  {"CONDA_PREFIX", "h"},
                                                                  {"PATH", "i"},
                                                                  {"CMAKE_PREFIX_PATH", "j"},
                                                                  {"/opt/rocm", "opt/rocm"},
                                                                  {"/opt/rocm-*", "opt/rocm-6.4.3"},
                                                                  {"/usr/local", "usr/local"},
                                                                  {"/usr", "usr"}};
  Variables variables;
  for (const auto &[origin, root] : order) {
    const std::string folder = scratch.addLibraries(root + "/amdgcn/bitcode", "5.2.3");
    if (origin[0] != '/')
      variables[origin] =
          origin.find("LIB_PATH") != std::string::npos ? folder : scratch.path(root);
  }
  scratch.writeProgram("i/bin/hipcc", "");
  variables["PATH"] += "/bin";

  for (const auto &[origin, root] : order) {
    const Outcome resolved = resolve(scratch, {"gfx90a"}, variables);
    CHECK_THAT(resolved.err, isEmpty());
    CHECK(winner(resolved) == scratch.path(root + "/amdgcn/bitcode"));
    CHECK(resolved.json("results.0.install.origin") == origin);
    variables.erase(origin);
    scratch.remove(root + "/amdgcn");
  }
}

TEST_CASE("a tool on PATH leads to its install through links and inner folders") {
  const std::string tool = GENERATE("bin/hipcc", "bin/rocminfo", "hip/bin/hipconfig",
                                    "llvm/bin/amdclang", "lib/llvm/bin/amdclang++");
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("site/amdgcn/bitcode", "5.2.3");
  scratch.link("links" + tool.substr(tool.rfind('/')), scratch.writeProgram("site/" + tool, ""));
  CHECK(winner(resolve(scratch, {"gfx90a"}, {{"PATH", scratch.path("links")}})) == folder);
}

TEST_CASE("a path given by flag ends the search") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  const Variables variables = {{"ROCM_PATH", scratch.path("opt/rocm")}};
  const std::string old = scratch.addLibraries("old/amdgcn/bitcode", "5.2.3");
  const std::string flag = GENERATE("--rocm-path", "--device-lib-path");

  for (const std::string &path : Words{old, "old", "./old/"})
    CHECK(winner(resolve(scratch, {"gfx90a", flag, path}, variables)) == old);
  checkRefusal(scratch.bcresolve({"ls", "gfx1100", flag, "old"}, variables), 1,
               "do not support gfx1100", flag);
  checkRefusal(scratch.bcresolve({"ls", "gfx90a", flag, "absent"}, variables), 1,
               scratch.path("absent"), flag);
}

TEST_CASE("the sysroot flag outranks its variable") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string folder = scratch.addLibraries("other/opt/rocm/amdgcn/bitcode", "5.2.3");
  CHECK(winner(resolve(scratch, {"gfx90a", "--sysroot", "other/"})) == folder);
}

TEST_CASE("the working directory is never searched") {
  const Scratch scratch;
  scratch.addLibraries("here", "5.2.3");
  scratch.addLibraries("here/amdgcn/bitcode", "5.2.3");
  scratch.writeProgram("here/bin/hipcc", "");
  const Variables variables = scratch.variables({{"ROCM_PATH", ""},
                                                 {"HIP_DEVICE_LIB_PATH", ":"},
                                                 {"CMAKE_PREFIX_PATH", ":"},
                                                 {"PATH", "bin:"}});
  checkRefusal(run({builtCommand("bcresolve-ls"), "gfx90a"}, variables, "", scratch.path("here")),
               1, "cannot find the ROCm device libraries", "rocm-device-libs");
}

TEST_CASE("with no ROCm the error lists the places searched and the variables to set") {
  const Scratch scratch;
  const Outcome listed = scratch.bcresolve({"ls", "gfx90a"});
  checkRefusal(listed, 1, "cannot find the ROCm device libraries", "ROCM_PATH");
  CHECK_THAT(listed.err, mentions(scratch.path("opt/rocm") + ": not there") &&
                             mentions("not set:  HIP_DEVICE_LIB_PATH"));
}

TEST_CASE("a ROCm without its device libraries is told apart from no ROCm") {
  const Scratch scratch;
  scratch.makeFolder("opt/rocm-5.3.2/bin");
  scratch.makeFolder("opt/rocm-5.3.2/lib");
  checkRefusal(scratch.bcresolve({"ls", "gfx90a"}), 1,
               "ROCm is in " + scratch.path("opt/rocm-5.3.2") +
                   ", but its device libraries are not",
               "rocm-device-libs");
}

TEST_CASE("the first install that can serve the request wins") {
  const Scratch scratch;
  const std::string old = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string recent = scratch.addLibraries("usr/lib64/amdgcn/bitcode");
  CHECK(winner(resolve(scratch, {"gfx90a"})) == old);
  CHECK(winner(resolve(scratch, {"gfx90a", "--code-object-version", "6"})) == recent);
  CHECK(winner(resolve(scratch, {"gfx1100", "--for", input("exp.ll")})) == recent);

  const Outcome resolved = resolve(scratch, {"gfx1100"}, {{"ROCM_PATH", scratch.path("opt/rocm")}});
  CHECK(winner(resolved) == recent);
  checkAdvice(resolved.err, "do not support gfx1100", "export ROCM_PATH=" + scratch.path("usr"));
}

TEST_CASE("files of two installs are never mixed") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm-6.4.3/amdgcn/bitcode");
  scratch.addLibraries("opt/rocm-6.4.2/amdgcn/bitcode");
  scratch.remove("opt/rocm-6.4.3/amdgcn/bitcode/ockl.bc");
  for (const std::string &path : resolve(scratch, {"gfx90a"}).jsonAll("results.0.files.*.path"))
    CHECK_THAT(path, mentions("rocm-6.4.2"));

  scratch.remove("opt/rocm-6.4.2/amdgcn/bitcode/oclc_isa_version_90a.bc");
  checkRefusal(scratch.bcresolve({"ls", "gfx90a"}), 1, "lack ockl.bc", "rocm-device-libs");
}

TEST_CASE("libraries that the consumer's LLVM cannot read are passed over") {
  const Scratch scratch;
  // The name says 5.0, so only the bitcode can tell that LLVM 19 wrote it.
  scratch.addLibraries("opt/rocm-5.0.0/amdgcn/bitcode");
  checkRefusal(scratch.bcresolve({"ls", "gfx90a", "--llvm", "15"}), 1,
               "written by LLVM 19, which LLVM 15 cannot read", "LLVM 15 or earlier");

  const std::string old = scratch.addLibraries("usr/lib64/amdgcn/bitcode", "5.2.3");
  CHECK(winner(resolve(scratch, {"gfx90a", "--llvm", "15"})) == old);
  CHECK(winner(resolve(scratch, {"gfx90a"}, {{"BCRESOLVE_LLVM", "15"}})) == old);
  CHECK(winner(resolve(scratch, {"gfx90a", "--llvm", "19"}, {{"BCRESOLVE_LLVM", "15"}})) != old);
}

TEST_CASE("an LLVM that lacks the chip is blamed, not a file") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  checkRefusal(scratch.bcresolve({"ls", "gfx942", "--llvm", "15"}), 1,
               "LLVM 15 does not know gfx942", "LLVM 17 or later");
  checkRefusal(scratch.bcresolve({"ls", "gfx940", "--llvm", "22"}), 1,
               "LLVM 22 no longer knows gfx940", "LLVM 20 or earlier");
}

TEST_CASE("the linker is the chosen install's own, else the newest on PATH") {
  const Scratch scratch;
  for (const std::string &root : Words{"opt/rocm-5.7.0", "opt/rocm-6.0.0"}) {
    scratch.addLibraries(root + "/amdgcn/bitcode", "5.2.3");
    scratch.writeProgram(root + "/llvm/bin/ld.lld", "");
  }
  for (const std::string &name : Words{"ld.lld", "ld.lld-9", "ld.lld-19"})
    scratch.writeProgram("tools/" + name, "");
  const auto linker = [&] {
    return resolve(scratch, {"gfx90a"},
                   {{"ROCM_PATH", scratch.path("opt/rocm-5.7.0")}, {"PATH", scratch.path("tools")}})
        .json("results.0.install.linker.path");
  };
  CHECK(linker() == scratch.path("opt/rocm-5.7.0/llvm/bin/ld.lld"));
  scratch.remove("opt/rocm-5.7.0/llvm");
  CHECK(linker() == scratch.path("tools/ld.lld-19"));
}

TEST_CASE("the list of installs gives each one's verdict, producer and targets") {
  const Scratch scratch;
  const std::string old = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string recent = scratch.addLibraries("opt/rocm-6.4.3/amdgcn/bitcode");
  const std::string spare = scratch.addLibraries("usr/lib64/amdgcn/bitcode");

  const Outcome json = resolve(scratch, {"--installs", "gfx1100"});
  CHECK(json.jsonAll("results.0.installs.*.directory") == Words{old, recent, spare});
  CHECK(json.jsonAll("results.0.installs.*.verdict") == Words{"rejected", "chosen", "usable"});
  CHECK(json.jsonAll("results.0.installs.*.llvm_major") == Words{"15", "19", "19"});
  CHECK(json.jsonAll("results.0.installs.0.targets.*").back() == "gfx1036");
  CHECK(json.jsonAll("results.0.installs.1.code_object_versions.*") == Words{"4", "5", "6"});

  CHECK_THAT(scratch.bcresolve({"ls", "--installs", "gfx1100"}).out,
             mentions("rejected  " + old) && mentions("do not support gfx1100") &&
                 mentions("chosen    " + recent) && mentions("usable    " + spare));
  CHECK(scratch.bcresolve({"ls", "--installs", "gfx1250"}).status == 1);
}

TEST_CASE("the explanation shows each step and the symbol that pulled in each file") {
  const Scratch scratch;
  const std::string old = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string recent = scratch.addLibraries("usr/lib64/amdgcn/bitcode");
  const Outcome explained =
      scratch.bcresolve({"ls", "gfx1100", "--for", input("wave-sum.ll"), "--explain"});
  CHECK(explained.status == 0);
  CHECK_THAT(explained.out, mentions("ROCM_PATH            not set") &&
                                mentions(old + ": rejected") && mentions(recent + ": chosen") &&
                                mentions("wave-sum.ll calls __ockl_wfred_add_f32") &&
                                mentions("ockl.bc reads __oclc_ISA_version"));
}

TEST_CASE("the debug log goes to stderr and leaves the result alone") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const Outcome quiet = scratch.bcresolve({"ls", "gfx90a"}, {{"BCRESOLVE_DEBUG", "0"}});
  const Outcome logged = scratch.bcresolve({"ls", "gfx90a"}, {{"BCRESOLVE_DEBUG", "1"}});
  CHECK_THAT(quiet.err, isEmpty());
  CHECK(logged.out == quiet.out);
  CHECK_THAT(logged.err, mentions("bcresolve: debug:") && mentions(folder + ": chosen"));
}

TEST_CASE("an install that may not be read is not reported as absent") {
  const std::string closed = GENERATE("opt/rocm", "opt/rocm/amdgcn/bitcode");
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  run({"/bin/chmod", "000", scratch.path(closed)}, {});
  const Outcome listed =
      run(withoutPrivileges({builtCommand("bcresolve-ls"), "gfx90a"}), scratch.variables());
  run({"/bin/chmod", "755", scratch.path(closed)}, {});
  checkRefusal(listed, 1, scratch.path(closed) + ": Permission denied", "chmod");
}
