// The device libraries that come with the product.
#include "testing.h"

using namespace bcresolve::test;

namespace {

std::string builtInFolder() {
  return builtFile("share/bcresolve/rocm/lib/amdgcn/bitcode");
}

/// As a user has it: a Scratch turns the built-in libraries off.
const Variables byDefault = {{"BCRESOLVE_BUILT_IN", ""}};

std::string chosenFor(const Scratch &scratch, const Words &arguments,
                      const Variables &variables = byDefault) {
  return scratch.bcresolve(Words{"ls", "--json", "--strict"} + arguments, variables)
      .json("results.0.install.directory");
}

} // namespace

TEST_CASE("with no ROCm, the built-in libraries pass a strict verification") {
  const std::string target = GENERATE("gfx942", "gfx950", "gfx1100", "gfx1201");
  const Outcome verified = Scratch().bcresolve({"verify", "--strict", target}, byDefault);
  CHECK(verified.status == 0);
  CHECK_THAT(verified.out, mentions(builtInFolder()));
}

TEST_CASE("the machine's own ROCm wins wherever it can serve") {
  const Scratch scratch;
  const std::string own = scratch.addLibraries("usr/lib/amdgcn/bitcode", "5.2.3");
  CHECK(chosenFor(scratch, {"gfx90a"}) == own);
  CHECK(chosenFor(scratch, {"gfx942"}) == builtInFolder());
  CHECK(chosenFor(scratch, {"gfx942", "--for", input("exp.ll")}) == builtInFolder());

  const Outcome listed = scratch.bcresolve({"ls", "--installs", "--json"}, byDefault);
  CHECK(listed.jsonAll("results.0.installs.*.origin") == Words{"/usr", "built-in"});
  CHECK(listed.json("results.0.installs.1.rocm_version") == "6.4.3");
}

TEST_CASE("a path that is given ends the search before the built-in libraries") {
  const Scratch scratch;
  const std::string flag = GENERATE("--device-lib-path", "--rocm-path");
  checkRefusal(scratch.bcresolve({"ls", "gfx942", flag, deviceLibraries("5.2.3")}, byDefault), 1,
               "do not support gfx942", flag);
}

TEST_CASE("the built-in libraries can be left out") {
  const Scratch scratch;
  checkRefusal(scratch.bcresolve({"ls", "gfx942", "--no-built-in"}, {{"BCRESOLVE_BUILT_IN", "1"}}),
               1, "cannot find", "rocm-device-libs");
  for (const char *off : {"0", "0\r", " \"0\" ", "OFF", "false", "no"})
    checkRefusal(scratch.bcresolve({"ls", "gfx942"}, {{"BCRESOLVE_BUILT_IN", off}}), 1,
                 "cannot find", "rocm-device-libs");
  CHECK(chosenFor(scratch, {"gfx942"}, {{"BCRESOLVE_BUILT_IN", "True"}}) == builtInFolder());
  CHECK_THAT(scratch.bcresolve({"ls", "gfx942"}, {{"BCRESOLVE_BUILT_IN", "never"}}).err,
             mentions("BCRESOLVE_BUILT_IN is 'never'"));
}

TEST_CASE("run hands --no-built-in on to its program", "[uninstrumented]") {
  CHECK(Scratch()
            .bcresolve({"run", "--no-built-in", "printenv", "BCRESOLVE_BUILT_IN"},
                       {{"BCRESOLVE_BUILT_IN", "1"}})
            .out == "0\n");
}

TEST_CASE("the fingerprint and the cache tell the built-in libraries from others") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const auto code = [&](const Words &options) {
    return scratch
        .bcresolve(Words{"compile", input("exp.ll"), "-t", "gfx1100", "-S", "-o", "-"} + options,
                   byDefault)
        .out;
  };
  const std::string builtIn = code({"--cache-dir", "cache"});
  const std::string own = code({"--cache-dir", "cache", "--no-built-in"});
  CHECK(builtIn != own);
  CHECK(own == code({"--no-built-in"}));
}

TEST_CASE("env hands the built-in libraries to clang") {
  const Scratch scratch;
  const Outcome lines = scratch.bcresolve({"env", "gfx942"}, byDefault);
  scratch.write("k.cl", "kernel void k(global float *p) { *p = sin(*p); }");
  const Outcome compiled =
      run({"/bin/sh", "-c",
           lines.out + systemProgram("clang-19") +
               " --target=amdgcn-amd-amdhsa -mcpu=gfx942 -O1 -S -emit-llvm -o - k.cl"},
          scratch.variables(), "", scratch.root());
  CHECK(compiled.status == 0);
  CHECK_THAT(compiled.out,
             mentions("amdgpu_kernel void @k") && !mentions("declare float @_Z3sinf"));
}

TEST_CASE("doctor says that other tools have no ROCm, though the built-in libraries serve") {
  const Scratch scratch;
  const auto examine = [&] {
    Variables variables = onMock("", byDefault);
    variables["BCRESOLVE_SYSROOT"] = scratch.root();
    return scratch.bcresolve({"doctor"}, variables);
  };
  const Outcome absent = examine();
  CHECK(absent.status == 0);
  checkAdvice(absent.out, "warning   install   other tools cannot find", "bcresolve env");

  scratch.write("opt/rocm/.info/version", "6.4.3\n");
  const Outcome incomplete = examine();
  CHECK(incomplete.status == 1);
  checkAdvice(incomplete.out, "but its device libraries are not", "rocm-device-libs");

  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  scratch.write("opt/rocm/amdgcn/bitcode/ocml.bc", "damaged");
  const Outcome damaged = examine();
  CHECK(damaged.status == 1);
  checkAdvice(damaged.out, "it is not LLVM bitcode", "reinstall");
}
