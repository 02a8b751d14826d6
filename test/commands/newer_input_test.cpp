// Libraries and modules from compilers that are newer than this build's LLVM.
#include "testing.h"

#include <fmt/core.h>

using namespace bcresolve::test;

namespace {

struct Workshop : Scratch {
  Workshop() { addLibraries("opt/rocm/amdgcn/bitcode", "10.1"); }

  Outcome attempt(const char *command, const std::string &ir, const Words &options) const {
    return bcresolve(Words{command, write("in.ll", ir), "-o", "out"} + options);
  }

  /// The linked module as text.
  std::string linked(const std::string &ir, const Words &options = {"-t", "gfx90a"}) const {
    REQUIRE(attempt("link", ir, options).status == 0);
    return run({systemProgram("llvm-dis-22"), path("out"), "-o", "-"}, {}).out;
  }

  /// The header and metadata of the code object.
  std::string compiled(const std::string &ir, const Words &options = {}) const {
    const Outcome outcome = attempt("compile", ir, options);
    REQUIRE(outcome.status == 0);
    CHECK_THAT(outcome.err, isEmpty());
    return run({systemProgram("llvm-readelf-22"), "-h", "--notes", path("out")}, {}).out;
  }
};

std::string kernel(const std::string &architecture, const std::string &attributes = "",
                   const std::string &rest = "") {
  return fmt::format("target triple = \"{}-amd-amdhsa\"\n"
                     "define amdgpu_kernel void @k() {} {{\n  ret void\n}}\n{}\n",
                     architecture, attributes, rest);
}

std::string callerOf(const std::string &intrinsic) {
  return fmt::format("declare float @{0}(float)\n"
                     "define internal float @f(float %x) {{\n%y = call float @{0}(float %x)\n"
                     "ret float %y\n}}\n",
                     intrinsic);
}

const std::string targetIdFlags = R"(!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"amdgpu.xnack", i32 0}
!1 = !{i32 1, !"amdgpu.sramecc", i32 1})";

} // namespace

TEST_CASE("verify passes with the libraries of ROCm 7.1 and 10.1", "[slow]") {
  const std::string release = GENERATE("7.1", "10.1");
  const std::string target = GENERATE("gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250");
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("opt/rocm/amdgcn/bitcode", release);
  const Outcome outcome = scratch.bcresolve({"verify", target});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out,
             mentions(folder) && mentions("passed    compile") && mentions("passed    inspect") &&
                 mentions(target == "gfx1250" ? "the emulator lacks gfx1250" : "passed    host"));
}

TEST_CASE("ROCm 10.1's heap is refused where its shuffle would crash the back end") {
  const Workshop workshop;
  const std::string module = readFile(input("heap-alloc.ll"));
  checkRefusal(workshop.attempt("link", module, {"-t", "gfx1030", "--wave", "64"}), 1,
               "a shuffle across 64 lanes", "do not call it");
  CHECK(workshop.attempt("link", module, {"-t", "gfx1030"}).status == 0);
  CHECK(workshop.attempt("link", module, {"-t", "gfx1100", "--wave", "64"}).status == 0);
}

TEST_CASE("ROCm 10.1's inexact f16 square root is refused where the back end would hang") {
  const Workshop workshop;
  const std::string module = R"(declare half @__ocml_acospi_f16(half)
define half @f(half %x) {
  %y = call half @__ocml_acospi_f16(half %x)
  ret half %y
})";
  checkRefusal(workshop.attempt("link", module, {"-t", "gfx701"}), 1, "llvm.sqrt.f16",
               "do not call it");
  CHECK(workshop.attempt("link", module, {"-t", "gfx803"}).status == 0);
}

TEST_CASE("the chip in a triple is the module's word") {
  const Workshop workshop;
  const std::string module = readFile(input("new-triple.ll"));
  CHECK_THAT(workshop.compiled(module), mentions("amdhsa--gfx942\n"));
  checkRefusal(workshop.attempt("link", module, {"-t", "gfx1100"}), 1,
               "target gfx942, but gfx1100 was asked for", "leave out the target");
  CHECK_THAT(workshop.compiled(kernel("amdgpu9.0a")), mentions("amdhsa--gfx90a\n"));
  CHECK_THAT(workshop.compiled(kernel("amdgpu11.00")), mentions("amdhsa--gfx1100\n"));
  CHECK_THAT(workshop.linked(kernel("amdgpu12.50s"), {}),
             mentions(R"("target-cpu"="gfx1250-strict")") && mentions("amdgcn-amd-amdhsa"));
  checkRefusal(workshop.attempt("link", kernel("amdgpu9.42", R"("target-cpu"="gfx90a")"), {}), 1,
               "disagrees with itself on the target", "same setting");
}

TEST_CASE("a family in a triple admits its members and no other chip") {
  const Workshop workshop;
  for (const auto &[architecture, member] :
       {std::pair{"amdgpu9.4", "gfx950"}, {"amdgpu11", "gfx11-generic"}, {"amdgpu8", "gfx803"}}) {
    CHECK_THAT(workshop.linked(kernel(architecture), {"-t", member}), mentions(member));
    checkRefusal(workshop.attempt("link", kernel(architecture), {"-t", "gfx1030"}), 1,
                 "but gfx1030 was asked for", "of that family");
  }
}

TEST_CASE("xnack and sramecc are read as module flags, features or a whole target ID") {
  const Workshop workshop;
  const std::string module =
      GENERATE(kernel("amdgpu9.0a", "", targetIdFlags),
               kernel("amdgcn", R"("target-cpu"="gfx90a" "target-features"="-xnack,+sramecc")"),
               kernel("amdgcn", R"("target-cpu"="gfx90a:sramecc+:xnack-")"),
               kernel("amdgcn", R"("target-cpu"="amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+")"));
  CHECK_THAT(workshop.compiled(module), mentions("gfx90a:sramecc+:xnack-"));
  checkRefusal(workshop.attempt("link", module, {"-t", "gfx90a:xnack+"}), 1,
               "xnack off, but on was asked for", "xnack setting");
  // That LLVM takes the features for an error.
  CHECK_THAT(workshop.linked(module, {"--llvm", "24"}),
             mentions(R"(!"amdgpu.xnack", i32 0)") && mentions(R"(!"amdgpu.sramecc", i32 1)") &&
                 !mentions("-xnack") && !mentions("+sramecc"));
  CHECK_THAT(workshop.compiled(module, {"--llvm", "24"}), mentions("gfx90a:sramecc+:xnack-"));
}

TEST_CASE("each new spelling of a float gives the number that it means") {
  const Workshop workshop;
  CHECK_THAT(workshop.compiled(readFile(input("new-float.ll")), {"-t", "gfx90a"}),
             mentions("k.kd"));
  const std::pair<const char *, const char *> numbers[] = {
      {"float f0x3FB8AA3B", "float 0x3FF7154760000000"},
      {"float 1.000000e-01", "float 0x3FB99999A0000000"},
      {"float 9.999940e-41", "float 0x37A16C2000000000"},
      {"float -inf", "float 0xFFF0000000000000"},
      {"float +qnan", "float 0x7FF8000000000000"},
      {"float +snan(0x1)", "float 0x7FF0000020000000"},
      {"double -nan(0x12)", "double 0xFFF8000000000012"},
      {"double f0x3FB999999999999B", "double 0x3FB999999999999B"},
      {"half 9.997550e-02", "half 0xH2E66"},
      {"half +inf", "half 0xH7C00"},
      {"bfloat f0x3DCD", "bfloat 0xR3DCD"},
      {"fp128 f0x3FFF0000000000000000000000000001", "fp128 0xL00000000000000013FFF000000000000"},
      {"<2 x float> splat (float 0.1)", "<2 x float> splat (float 0x3FB99999A0000000)"},
      {R"([9 x i8] c"float 0.1")", R"([9 x i8] c"float 0.1")"}};
  std::string module;
  for (size_t index = 0; index < std::size(numbers); ++index)
    module += fmt::format("@n{} = addrspace(1) global {} ; \"\n", index, numbers[index].first);
  const std::string text = workshop.linked(kernel("amdgcn", "", module));
  for (size_t index = 0; index < std::size(numbers); ++index)
    CHECK_THAT(text, mentions(fmt::format("@n{} = addrspace(1) global {}\n", index,
                                          numbers[index].second)));
}

TEST_CASE("an unknown intrinsic whose name extends a known one is treated as any unknown one") {
  const Workshop workshop;
  const std::string name = GENERATE("llvm.fabs.clamp.f32", "llvm.fabs.f32.sat",
                                    "llvm.fabs.is_sat.f32", "llvm.fabs.x2.f32");
  const std::string caller =
      callerOf(GENERATE_COPY(as<std::string>(), name, '"' + name + '"', name + " ; (\n"));
  const std::string user = R"(define amdgpu_kernel void @user(ptr %out, float %x) {
    %y = call float @f(float %x)
    store float %y, ptr %out
    ret void
  })";
  checkRefusal(workshop.attempt("compile", caller + user, {"-t", "gfx90a"}), 1,
               "undefined symbol " + name, "no such intrinsic");
  CHECK(workshop.attempt("compile", kernel("amdgcn", "", caller), {"-t", "gfx90a"}).status == 0);

  const Outcome linked = workshop.bcresolve(
      {"link", workshop.write("in.ll", caller + user), "-t", "gfx90a", "-S", "-o", "-"});
  CHECK_THAT(linked.out, mentions("call float @" + name + "("));
  CHECK_THAT(linked.err, mentions("uses " + name));
  REQUIRE(workshop.attempt("link", caller + user, {"-t", "gfx90a"}).status == 0);
  checkRefusal(workshop.bcresolve({"compile", workshop.path("out"), "-o", "again"}), 1,
               "undefined symbol " + name, "no such intrinsic");
}

TEST_CASE("an unknown intrinsic is named as it was written, in every error") {
  const Workshop workshop;
  const std::string name = GENERATE("llvm.fabs.clamp.f32", "llvm.nonesuch");
  const std::string declaration = fmt::format("declare void @{}(metadata)", name);
  const std::string module = fmt::format("{}\ndefine amdgpu_kernel void @k() {{\n"
                                         "call void @{}(metadata !{{}})\nret void\n}}\n",
                                         declaration, name);
  for (const char *option : {"-O0", "-O3", "-S", "--quick"})
    checkRefusal(workshop.attempt("compile", module, {"-t", "gfx90a", option}), 1,
                 "undefined symbol " + name, "no such intrinsic");
  checkRefusal(workshop.attempt("link", module + declaration, {"-t", "gfx90a"}), 1, name + "'",
               "correct that line");
  checkRefusal(workshop.attempt("link", declaration + " nonsense", {"-t", "gfx90a"}), 1,
               fmt::format("in.ll:1:{}:", declaration.size() + 2), "correct that line");
}

TEST_CASE("a misspelt type, a variable or a string is not taken for an unknown intrinsic") {
  const std::string others = R"ir(@llvm.amdgcn.ballot.dynlds = external addrspace(3) global [0 x i8]
    @s = global [16 x i8] c"@llvm.fabs.sat()"
  )ir";
  const char *name = GENERATE("llvm.fabs", "llvm.fabs.float", "llvm.fabs.f32.1", "llvm.fabs.fp32",
                              "llvm.fabs.u32");
  CHECK_THAT(Workshop().linked(others + callerOf(name)),
             mentions("@llvm.fabs.f32(") && mentions("@llvm.amdgcn.ballot.dynlds =") &&
                 mentions("c\"@llvm.fabs.sat()"));
}

TEST_CASE("a class of floats is not taken for a number of the same name") {
  CHECK_THAT(Workshop().linked(kernel("amdgcn", "", R"(
    define float @f(float nofpclass(nan inf) %x, float nofpclass(qnan) %y) {
      %z = fmul float %x, +inf
      ret float %z
    })")),
             mentions("float nofpclass(nan inf) %x, float nofpclass(qnan) %y") &&
                 mentions("fmul float %x, 0x7FF0000000000000"));
}

TEST_CASE("denormal_fpenv is the module's word, and new attributes keep their meaning") {
  const Workshop workshop;
  checkRefusal(
      workshop.attempt("link", readFile(input("flushes-llvm23.ll")), {"-t", "gfx90a", "--no-daz"}),
      1, "denormal flushing on, but off was asked for", "--no-daz");
  CHECK_THAT(workshop.linked(kernel("amdgcn", "#0",
                                    R"(attributes #0 = { nooutline memory(read, target_mem: none)
                                denormal_fpenv(preservesign|ieee, float: positivezero)
                                "uniform-work-group-size" })")),
             mentions(R"("denormal-fp-math"="preserve-sign,ieee")") &&
                 mentions(R"("denormal-fp-math-f32"="positive-zero,positive-zero")") &&
                 mentions("memory(read, target_mem0: none, target_mem1: none)") &&
                 mentions(R"("uniform-work-group-size"="true")"));
}

TEST_CASE("a later LLVM's debug information is kept if it can be read, and is otherwise dropped") {
  const Workshop workshop;
  const auto module = [](const char *field) {
    return kernel("amdgpu9.0a", "!dbg !3",
                  fmt::format(R"(!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1{})
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "k", file: !1, type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !0))",
                              field));
  };
  CHECK_THAT(workshop.linked(module("")), mentions("DISubprogram"));
  CHECK_THAT(workshop.linked(module(", future: 1")), mentions("@k(") && !mentions("DISubprogram"));
}

TEST_CASE("an earlier clang's text keeps its debug information") {
  const Workshop workshop;
  const Outcome made = run({systemProgram(GENERATE("clang-15", "clang-19")), "-g", "-S",
                            "-emit-llvm", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-o", "-",
                            workshop.write("k.cl", "kernel void k(global int *p) { *p = 1; }")},
                           {});
  CHECK_THAT(workshop.linked(made.out), mentions("DISubprogram"));
  checkRefusal(workshop.attempt("link", made.out + "nonsense", {"-t", "gfx90a"}), 1,
               "in.ll:", "give it as bitcode");
}

TEST_CASE("what cannot be read is said to come from a later LLVM") {
  const Workshop workshop;
  const auto attempt = [&](const std::string &ir) {
    return workshop.attempt("compile", ir, {"-t", "gfx90a"});
  };
  const Outcome attribute = attempt(kernel("amdgcn", "flatten noipa"));
  checkRefusal(attribute, 1, "in.ll:2:", "later than 22");
  CHECK_THAT(attribute.err, mentions("flatten noipa"));
  checkRefusal(attempt(kernel("amdgpu9.0a", "yet_to_come")), 1, "in.ll:2:", "later than 22");
  checkRefusal(attempt(kernel("amdgcn", "nonsense")), 1, "in.ll:2:", "correct that line");
  checkRefusal(attempt(kernel("amdgpu9.0a", "", R"(declare void @llvm.amdgcn.s.sleep(i64)
define void @f() {
  call void @llvm.amdgcn.s.sleep(i64 1)
  ret void
})")),
               1, "f calls llvm.amdgcn.s.sleep, which has another type", "link --llvm 24");
}

TEST_CASE("the newest targets are taken as the runtime names them") {
  const Workshop workshop;
  const std::string module = readFile(input("exp.ll"));
  CHECK_THAT(workshop.compiled(module, {"-t", "gfx1250:sramecc+:xnack-"}), mentions("gfx1250"));
  CHECK_THAT(workshop.linked(readFile(input("wave-sum.ll")), {"-t", "gfx1250-strict"}),
             mentions(R"("target-cpu"="gfx1250-strict")") && mentions("constant i32 12500"));
  checkAdvice(workshop.attempt("compile", module, {"-t", "gfx1250-strict"}).err,
              "does not know gfx1250-strict", "a compiler that knows it");
  checkAdvice(workshop.attempt("compile", module, {"-t", "amdgcnspirv"}).err,
              "SPIR-V, which the runtime links", "name a processor");
  checkRefusal(workshop.attempt("link", kernel("spirv64"), {"-t", "gfx90a"}), 1,
               "SPIR-V, which the runtime links", "build it for a processor");
}
