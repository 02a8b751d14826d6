// `link` and `compile`: their results, judged by LLVM's tools and by real HIP, and their refusals.
#include "testing.h"

#include <filesystem>
#include <iterator>
#include <sstream>

using namespace bcresolve::test;

namespace {

struct Workspace : Scratch {
  explicit Workspace(const std::string &release = "6.4.3") {
    addLibraries(release == "2.7.0" ? "opt/rocm/lib" : "opt/rocm/amdgcn/bitcode", release);
  }

  Outcome compile(const std::string &module, const Words &options) const {
    return bcresolve(Words{"compile", module, "-o", "out"} + options);
  }

  /// Checks that the kernel `k` in "out" has a body and needs no symbol, and gives the ELF notes.
  std::string inspect(unsigned long leastBytes = 64) const {
    const std::string readelf = systemProgram("llvm-readelf-22");
    unsigned long kernelBytes = 0;
    for (const std::string &line : run({readelf, "--dyn-syms", path("out")}, {}).lines()) {
      std::istringstream stream(line);
      const Words columns{std::istream_iterator<std::string>(stream), {}};
      if (columns.size() == 8 && columns[7] == "k")
        kernelBytes = std::stoul(columns[2]);
      if (columns.size() == 8)
        CHECK_THAT(line, !mentions(" UND "));
    }
    CHECK(kernelBytes >= leastBytes);
    return run({readelf, "--notes", path("out")}, {}).out;
  }

  /// What HIP makes of "out" on the mock driver.
  std::string load(const std::string &hip, const std::string &gpu) const {
    return probeHip(hip, {path("out"), "k"}, variables(onMock(gpu))).out;
  }

  /// Checks the advice, that no file appears, and that an old one stays.
  void checkRefused(const Words &arguments, int status, const std::string &cause,
                    const std::string &fix) const {
    write("results/old", "old");
    for (const char *output : {"results/new", "results/old"})
      checkRefusal(bcresolve(arguments + Words{"-o", output}), status, cause, fix);
    CHECK(std::distance(std::filesystem::directory_iterator(path("results")), {}) == 1);
    CHECK(readFile(path("results/old")) == "old");
  }

  /// Writes a module: the kernel `k` with `attributes` and `body`, and then `rest`.
  std::string kernel(const std::string &attributes, const std::string &rest = "",
                     const std::string &body = "") const {
    return write("kernel.ll", "target triple = \"amdgcn-amd-amdhsa\"\n"
                              "define amdgpu_kernel void @k() " +
                                  attributes + " {\n" + body + "\nret void\n}\n" + rest);
  }
};

} // namespace

TEST_CASE("a kernel compiles with each generation, and loads in its HIP on the mock", "[slow]") {
  using Row = std::tuple<std::string, std::string, std::string>;
  const auto [release, target, hip] = GENERATE(values<Row>({
      {"6.4.3", "gfx908:sramecc+:xnack-", "6.3.3"},
      {"6.4.3", "gfx942", "6.3.3"},
      {"6.4.3", "gfx1100", "6.3.3"},
      {"6.4.3", "gfx1201", "6.3.3"},
      // HIP 6.3 loads no generic target.
      {"6.4.3", "gfx11-generic", ""},
      {"5.2.3", "gfx90a", "5.2.3"},
      {"5.2.3", "gfx1030", "5.2.3"},
      {"2.7.0", "gfx906", "5.2.3"},
      {"2.7.0", "gfx900", "5.2.3"},
  }));
  const Workspace workspace(release);
  for (const char *level : {"-O3", "-O0"}) {
    CAPTURE(release, target, level);
    const Outcome compiled = workspace.compile(input("four-functions.ll"), {"-t", target, level});
    CHECK_THAT(compiled.err, isEmpty());
    REQUIRE(compiled.status == 0);
    CHECK_THAT(workspace.inspect(400), mentions("amdgcn-amd-amdhsa--" + target));
    if (!hip.empty())
      CHECK(workspace.load(hip, target) == "loaded\n");
  }
}

TEST_CASE("HIP on the mock refuses a code object for another processor") {
  const Workspace workspace;
  REQUIRE(workspace.compile(input("exp.ll"), {"-t", "gfx90a"}).status == 0);
  CHECK(workspace.load("6.3.3", "gfx1100") == "refused\n");
}

TEST_CASE("HIP and OpenCL from real clang compile for the module's own target") {
  const std::string clang = GENERATE("clang-15", "clang-19", "clang-22");
  const Words source = GENERATE(
      Words{"-xhip", "-nogpuinc", "--cuda-device-only", "--offload-arch=gfx1030", input("sin.hip")},
      Words{"--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", input("sin.cl")});
  CAPTURE(clang, source);
  const Workspace workspace;
  REQUIRE(run(Words{systemProgram(clang), "-nogpulib", "-g", "-O1", "-c", "-emit-llvm", "-o",
                    workspace.path("in.bc")} +
                  source,
              workspace.variables())
              .status == 0);
  const Outcome compiled = workspace.compile("in.bc", {});
  CHECK_THAT(compiled.err, isEmpty());
  CHECK_THAT(workspace.inspect(), mentions("--gfx1030") && mentions(".wavefront_size: 32"));
  workspace.checkRefused({"link", "in.bc", "-t", "gfx90a"}, 1, "built with target gfx1030",
                         "leave out the target");
}

TEST_CASE("link and compile work in a pipe, with no other program on PATH") {
  const Workspace workspace;
  const Variables bare = {{"PATH", ""}};
  const Outcome linked =
      workspace.bcresolve({"link", "-", "-t", "gfx1100", "--wave", "64", "-o", "-"}, bare,
                          readFile(input("wave-sum.ll")));
  const Outcome compiled = workspace.bcresolve({"compile", "-", "-o", "-"}, bare, linked.out);
  CHECK_THAT(compiled.err, isEmpty());
  workspace.write("out", compiled.out);
  CHECK_THAT(workspace.inspect(), mentions("--gfx1100") && mentions(".wavefront_size: 64"));
}

TEST_CASE("a wave reduction keeps its body, at the processor's own wave size") {
  const Workspace workspace;
  for (const Words &row : {Words{"gfx90a", "64"}, Words{"gfx1030", "32"}}) {
    const Outcome compiled = workspace.compile(input("wave-sum.ll"), {"-t", row[0], "--json"});
    CHECK(compiled.json("results.0.wave_size") == row[1]);
    CHECK_THAT(workspace.inspect(), mentions(".wavefront_size: " + row[1]));
  }
}

TEST_CASE("the module's code object version stands") {
  const Workspace workspace;
  const Outcome compiled = workspace.compile(input("code-object-4.ll"), {"-t", "gfx90a", "--json"});
  CHECK(compiled.json("results.0.files.1.name") == "oclc_abi_version_400.bc");
  CHECK_THAT(workspace.inspect(16), mentions("amdhsa.version:\n  - 1\n  - 1"));
  workspace.checkRefused(
      {"compile", input("code-object-4.ll"), "-t", "gfx90a", "--code-object-version", "5"}, 1,
      "code object version 4, but 5", "leave out --code-object-version");
}

TEST_CASE("the module's attributes set the defaults, and may not be contradicted") {
  const Workspace workspace;
  // Attribute, target, key in JSON, its value, a contradicting option, a part of the fix.
  const std::vector<Words> rows = {
      {R"("target-features"="+wavefrontsize64")", "gfx1030", "wave_size", "64", "--wave=32",
       "--wave"},
      {R"("denormal-fp-math-f32"="preserve-sign")", "gfx90a", "daz", "true", "--no-daz", "--daz"},
      {R"("denormal-fp-math-f32"="ieee")", "gfx803", "daz", "false", "--daz", "--daz"}};
  for (const Words &row : rows) {
    const Words link = {"link", workspace.kernel(row[0]), "-t", row[1]};
    CHECK(workspace.bcresolve(link + Words{"-o", "out", "--json"}).json("results.0." + row[2]) ==
          row[3]);
    workspace.checkRefused(link + Words{row[4]}, 1, "function 'k'", row[5]);
  }
  workspace.checkRefused(
      {"link", workspace.kernel(R"("target-features"="+xnack")"), "-t", "gfx90a:xnack-"}, 1,
      "xnack on, but off", "xnack");
}

TEST_CASE("libraries that predate the chip serve ocml with a warning, and nothing else") {
  const Workspace workspace("5.2.3");
  checkAdvice(workspace.compile(input("exp.ll"), {"-t", "gfx1100"}).err, "predate gfx1100",
              "a ROCm that supports");
  CHECK_THAT(workspace.inspect(), mentions("--gfx1100"));
  workspace.checkRefused({"compile", input("exp.ll"), "-t", "gfx1100", "--strict"}, 1, "predate",
                         "a ROCm that supports");
  workspace.checkRefused({"compile", input("realtime.ll"), "-t", "gfx1100"}, 1,
                         "__ockl_memrealtime_u64", "a ROCm that supports");
}

TEST_CASE("what would be wrong code is an error that names the symbol") {
  const Workspace workspace;
  const auto calling = [&](const std::string &type, const std::string &name,
                           const std::string &parameters, const std::string &arguments) {
    return Words{"compile", "-t", "gfx803",
                 workspace.kernel("", "declare " + type + " @" + name + "(" + parameters + ")",
                                  "%r = call " + type + " @" + name + "(" + arguments +
                                      ")\nstore volatile " + type + " %r, ptr addrspace(1) null")};
  };
  workspace.checkRefused({"link", input("misspelt.ll"), "-t", "gfx90a"}, 1,
                         "undefined symbol __ocml_sinn_f32", "did you mean __ocml_sin_f32?");
  workspace.checkRefused(calling("i32", "helper", "", ""), 1, "undefined symbol helper",
                         "define it");
  workspace.checkRefused(calling("double", "__ocml_sin_f32", "double", "double 1.0"), 1,
                         "__ocml_sin_f32 with the wrong type", "as the library defines it");
  workspace.checkRefused(calling("i32", "llvm.amdgcn.s.sendmsg.rtn.i32", "i32", "i32 128"), 1,
                         "gfx803", "gfx803");
  workspace.checkRefused(
      {"compile", "-t", "gfx803",
       workspace.kernel("",
                        "define void @recent() noinline \"target-features\"=\"+gfx10-insts\" "
                        "{\nstore volatile i32 1, ptr addrspace(1) null\nret void\n}",
                        "call void @recent()")},
      1, "recent cannot run on gfx803", "do not call it");
}

TEST_CASE("input that is not IR for an AMD GPU gets the cause and the next step") {
  const Workspace workspace;
  const std::string bitcode = readFile(deviceLibraries("6.4.3") + "/ockl.bc");
  const std::vector<Words> rows = {
      {workspace.path("absent.ll"), "No such file", ".bc or .ll"},
      {"gfx942:xnack-", "no file named 'gfx942:xnack-'", "-t gfx942:xnack-"},
      {"gfx942.ll", "No such file", ".bc or .ll"},
      {workspace.makeFolder("folder"), "Is a directory", ".bc or .ll"},
      {workspace.write("empty.ll", ""), "is empty", "-emit-llvm"},
      {workspace.write("sin.cu", readFile(input("sin.hip"))), "sin.cu:1:", ".hip or .cl"},
      {"/bin/true", "not LLVM IR", "-emit-llvm"},
      {workspace.write("cut.bc", bitcode.substr(0, 5000)), "cannot read the bitcode",
       "make it again"},
      {workspace.write("host.ll", "target triple = \"x86_64-pc-linux-gnu\""), "x86_64", "amdgcn"},
      {workspace.kernel("", "", "%a = add i32 %a, 1"), "not valid LLVM IR", "verify"}};
  for (const Words &row : rows)
    for (const char *command : {"link", "compile"})
      workspace.checkRefused({command, row[0], "-t", "gfx90a"}, 1, row[1], row[2]);
}

TEST_CASE("bad usage exits with 2") {
  const Workspace workspace;
  const Words compile = {"compile", input("exp.ll"), "-t", "gfx90a"};
  for (const Words &row : std::vector<Words>{{"--wave=48", "48", "32 or 64"},
                                             {"--code-object-version=3", "3", "4, 5 or 6"},
                                             {"-O7", "7", "--help"},
                                             {"--llvm=new", "new", "whole number"},
                                             {"--language=cuda", "cuda", "hip, opencl or openmp"},
                                             {"--fastmath", "--fastmath", "--help"}})
    workspace.checkRefused(compile + Words{row[0]}, 2, row[1], row[2]);
  checkRefusal(workspace.bcresolve(compile), 2, "--output", "--help");
  checkRefusal(workspace.bcresolve({}), 2, "no command", "doctor");
  CHECK_THAT(workspace.bcresolve({"compile", "--help"}).out,
             mentions("--daz,--no-daz ") && mentions("-O 0|1|2|3") && !mentions("{"));
}

TEST_CASE("an output that cannot be written is an error, and a link is written through") {
  const Workspace workspace;
  const Words link = {"link", input("exp.ll"), "-t", "gfx90a", "-S", "-o"};
  checkRefusal(workspace.bcresolve(link + Words{"absent/out"}), 1, "absent/out",
               "create its folder");
  checkRefusal(workspace.bcresolve(link + Words{"opt"}), 1, "'opt'", "not a folder");
  checkRefusal(workspace.bcresolve(link + Words{"/dev/full"}), 1, "/dev/full", "free some space");
  workspace.link("alias", "real.ll");
  CHECK(workspace.bcresolve(link + Words{"alias"}).status == 0);
  CHECK_THAT(readFile(workspace.path("real.ll")), mentions("define internal"));
}

TEST_CASE("source compiles, or the error says that this build has no clang") {
  const Workspace machine;
  const std::string source =
      machine.write("k.cl", "kernel void k(global float *x) { *x = exp(*x); }");
#if HAS_SOURCE
  REQUIRE(machine.compile(source, {"-t", "gfx90a"}).status == 0);
  CHECK_THAT(machine.inspect(), mentions("gfx90a"));
#else
  machine.checkRefused({"compile", source, "-t", "gfx90a"}, 1, "built without clang",
                       "-DBCRESOLVE_SOURCE=ON");
#endif
}
