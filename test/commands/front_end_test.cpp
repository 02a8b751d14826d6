// Modules as real front ends write them: what they leave unsaid, and which library they mean.
#include "testing.h"

#include <regex>

using namespace bcresolve::test;

namespace {

/// Bitcode without the device libraries. The source's name says its language.
std::string emitIr(const Scratch &scratch, const std::string &name, const std::string &source,
                   const Words &flags, const char *clang = "clang-19") {
  const Words language = name.back() == 'l'
                             ? Words{"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030"}
                             : Words{"--offload-arch=gfx1030", "--cuda-device-only", "-nogpuinc"};
  std::string bitcode = scratch.path(name + ".bc");
  REQUIRE(run(Words{systemProgram(clang), scratch.write(name, source), "-nogpulib", "-O1", "-c",
                    "-emit-llvm", "-o", bitcode} +
                  language + flags,
              {})
              .status == 0);
  return bitcode;
}

std::string hipKernel(const std::string &name) {
  return "extern \"C\" __attribute__((global)) void " + name + "(float *p) { *p *= 0.5f; }";
}

} // namespace

TEST_CASE("an OpenCL module gets the install's error, not an empty link") {
  const Scratch scratch;
  const std::string module = emitIr(scratch, "k.cl", readFile(input("sin.cl")), {}, "clang-22");
  const auto refusal = [&] {
    const Outcome outcome = scratch.bcresolve({"ls", "--for", module});
    CHECK(outcome.status == 1);
    return outcome.err;
  };
  CHECK_THAT(refusal(), mentions("cannot find the ROCm device libraries"));
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  CHECK_THAT(refusal(), mentions("no device library for code object version 6"));
  scratch.remove("opt/rocm/amdgcn/bitcode/opencl.bc");
  CHECK_THAT(refusal(), mentions("lack opencl.bc"));
}

TEST_CASE("a HIP module's own external function is not taken from opencl.bc") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  const std::string module = emitIr(scratch, "k.hip", R"(
    __attribute__((device)) float step(float, float);
    __attribute__((global)) void k(float *p) { p[0] = step(p[0], p[1]); })",
                                    {"-fgpu-rdc"});
  const Outcome linked = scratch.bcresolve({"link", module, "-S", "-o", "-"});
  CHECK(linked.status == 0);
  CHECK_THAT(linked.out, mentions("declare hidden noundef float @_Z4stepff"));
  CHECK_THAT(linked.err, mentions("_Z4stepff") && mentions("--language opencl"));
  CHECK(scratch.bcresolve({"ls", "--for", module, "--language", "opencl"}).fileNames() ==
        Words{"opencl.bc"});
}

TEST_CASE("what clang leaves unsaid in a kernel is its word too") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  const std::string keeps = emitIr(scratch, "keeps.hip", hipKernel("keeps"), {}, "clang-15");
  const auto refusal = [&](const Words &arguments) {
    const Outcome outcome = scratch.bcresolve(Words{"link", "-o", "out"} + arguments);
    CHECK(outcome.status == 1);
    return outcome.err;
  };
  CHECK_THAT(refusal({keeps, "--daz"}), mentions("built with denormal flushing off"));
  CHECK_THAT(refusal({keeps, "--wave", "64"}), mentions("built with wave size 32"));

  const std::string flushes = emitIr(scratch, "flushes.hip", hipKernel("flushes"),
                                     {"-fgpu-flush-denormals-to-zero"}, "clang-15");
  const std::string both = scratch.path("both.bc");
  REQUIRE(run({systemProgram("llvm-link-15"), keeps, flushes, "-o", both}, {}).status == 0);
  const std::string assembly = scratch.bcresolve({"compile", both, "-S", "-o", "-"}).out;
  for (const char *mode : {"keeps[^]*?denorm_mode_32 3", "flushes[^]*?denorm_mode_32 0"})
    CHECK(std::regex_search(assembly, std::regex(std::string(".amdhsa_kernel ") + mode)));
}

TEST_CASE("OpenCL's printf reaches the code object") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", GENERATE("5.2.3", "6.4.3"));
  const std::string module =
      emitIr(scratch, "k.cl", R"(kernel void k(int x) { printf("x is %d", x); })",
             {"-mcode-object-version=4"});
  REQUIRE(scratch.bcresolve({"compile", module, GENERATE("-O0", "-O3"), "-o", "out", "--strict"})
              .status == 0);
  CHECK_THAT(run({systemProgram("llvm-readelf-22"), "--notes", scratch.path("out")}, {}).out,
             mentions("amdhsa.printf") && mentions("x is %d"));
}

TEST_CASE("compiling warns of a version that the libraries' own runtime refuses") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string module = emitIr(scratch, "k.hip", readFile(input("sin.hip")), {});
  const Outcome compiled = scratch.bcresolve({"compile", module, "-o", "out"});
  CHECK(compiled.status == 0);
  CHECK_THAT(compiled.err,
             mentions("may not load code object version 5") && mentions("-mcode-object-version=4"));
  // A generic target has no earlier version.
  CHECK_THAT(scratch.bcresolve({"compile", input("exp.ll"), "-t", "gfx9-generic", "-o", "out"}).err,
             mentions("build for the chip itself, with version 4"));
}

TEST_CASE("a replacement for a library function must have its type") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  const Outcome linked = scratch.bcresolve({"link", "-", "-t", "gfx90a", "-o", "out"}, {}, R"(
    define double @__ocml_erfinv_f32(double %x) { ret double %x }
    declare float @__ocml_erfcinv_f32(float)
    define float @f(float %x) { %y = call float @__ocml_erfcinv_f32(float %x) ret float %y })");
  CHECK(linked.status == 1);
  CHECK_THAT(linked.err, mentions("defines __ocml_erfinv_f32 with the wrong type"));
}

TEST_CASE("a folder that mixes two releases is noticed") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "6.4.3");
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  CHECK_THAT(scratch.bcresolve({"ls", "gfx1100"}).err,
             mentions("oclc_isa_version_1100.bc was written by LLVM 19") &&
                 mentions("two releases"));

  scratch.write("opt/rocm/amdgcn/bitcode/ockl.bc", readFile(deviceLibraries("6.4.3") + "/ockl.bc"));
  const Outcome unreadable = scratch.bcresolve({"ls", "gfx90a", "--llvm", "15"});
  CHECK(unreadable.status == 1);
  CHECK_THAT(unreadable.err, mentions("ockl.bc was written by LLVM 19"));
}
