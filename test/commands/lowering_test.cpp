// What `link` and `compile` send to the device libraries, what they leave alone, and their advice.
#include "ir_workspace.h"

#include <fmt/core.h>

using namespace bcresolve::test;

namespace {

/// A kernel that stores what `call`, which may use %x and %n, gives.
std::string storing(const std::string &type, const std::string &call, const std::string &rest = "",
                    const std::string &attributes = "") {
  return "define amdgpu_kernel void @k(ptr addrspace(1) %p, " + type + " %x, i32 %n) " +
         attributes + " {\n%r = " + call + "\nstore " + type +
         " %r, ptr addrspace(1) %p\nret void\n}\n" + rest;
}

std::string applying(const std::string &intrinsic, const std::string &type,
                     const std::string &flags = "", const std::string &attributes = "") {
  return storing(type, "call " + flags + " " + type + " @llvm." + intrinsic + "(" + type + " %x)",
                 "", attributes);
}

/// The constrained form of `name`, in a kernel that uses strict floating point.
std::string strictly(const std::string &name, const std::string &type) {
  const std::string second = name == "powi"                                       ? "i32 %n, "
                             : name == "pow" || name == "atan2" || name == "fdiv" ? type + " %x, "
                                                                                  : "";
  return storing(type,
                 fmt::format(R"(call {0} @llvm.experimental.constrained.{1}({0} %x, {2}
                                metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp)",
                             type, name, second),
                 "", "strictfp");
}

} // namespace

TEST_CASE("intrinsics and C's names that nothing else could supply compile") {
  const IrWorkspace workspace;
  const std::string module = input(GENERATE("pow-f32.ll", "exp-f64.ll", "libm-sin.ll", "memcpy.ll",
                                            "printf-plain.ll", "heap-alloc.ll"));
  CHECK_THAT(workspace.compile(readFile(module), {GENERATE("-O0", "-O3"), "--strict"}).err,
             isEmpty());
  CHECK(workspace.exports() == Words{"k", "k.kd"});
}

TEST_CASE("an intrinsic goes to ocml unless the back end gets it right") {
  const IrWorkspace workspace;
  CHECK_THAT(workspace.linked(readFile(input("pow-f32.ll"))),
             mentions("call float @__ocml_pow_f32") && !mentions("llvm.pow"));
  CHECK_THAT(workspace.linked(applying("cos", "<2 x half>")), mentions("@__ocml_cos_f16"));
  CHECK_THAT(workspace.linked(applying("tanh", "bfloat")), mentions("@__ocml_tanh_f32"));
  CHECK_THAT(workspace.linked(applying("tanh", "half"), {"-t", "gfx700"}),
             mentions("@__ocml_tanh_f32"));
  CHECK_THAT(workspace.linked(storing("float", "call float @llvm.ldexp(float %x, i64 4294967296)")),
             mentions("@__ocml_ldexp_f32(") &&
                 mentions("@llvm.smin.i64(i64 4294967296, i64 2147483647)"));
  for (const char *right : {"exp", "log2", "sqrt", "round"})
    CHECK_THAT(workspace.linked(applying(right, "float")), !mentions("__ocml_"));
  CHECK_THAT(workspace.linked(storing("double", "call double @llvm.pow(double %x, double 2.0)")),
             mentions("fmul double") && !mentions("__ocml_"));
}

TEST_CASE("a constrained intrinsic goes to ocml, unless it must follow the rounding mode") {
  const IrWorkspace workspace;
  const std::string type = GENERATE("half", "float", "<2 x double>");
  for (const std::string name : {"sin", "tanh", "atan2", "exp", "log10", "pow", "powi"}) {
    INFO(name << " of " << type);
    CHECK_THAT(workspace.linked(strictly(name, type)),
               mentions("@__ocml_" + (name == "powi" ? "pown" : name) + "_f") &&
                   !mentions("constrained." + name));
    CHECK_THAT(workspace.compile(strictly(name, type), {"--strict"}).err, isEmpty());
  }
  for (const char *exact : {"rint", "fdiv"})
    checkRefusal(workspace.compile(strictly(exact, type)), 1, "cannot compile",
                 "without strict floating point");
}

TEST_CASE("an intrinsic that may be approximate stays, if the back end has it at all") {
  const IrWorkspace workspace;
  const auto stays = mentions("float @llvm.sin.f32(float %x)");
  CHECK_THAT(workspace.linked(applying("sin", "float", "afn")), stays);
  CHECK_THAT(workspace.linked(applying("sin", "float", "", R"("unsafe-fp-math"="true")")), stays);
  CHECK_THAT(workspace.linked(applying("sin", "float"), {"--unsafe-math"}), stays);
  CHECK_THAT(workspace.linked(applying("sin", "float"), {"--no-lower-math"}), stays);
  CHECK_THAT(workspace.linked(applying("sin", "float", "nnan")),
             mentions("call nnan float @__ocml_sin_f32"));
  CHECK_THAT(workspace.linked(applying("sin", "double", "fast")), mentions("@__ocml_sin_f64"));
}

TEST_CASE("what is lowered for each LLVM is what its back end cannot compile",
          "[slow][uninstrumented]") {
  const IrWorkspace workspace("5.2.3");
  const std::string llvm = GENERATE("15", "19", "22");
  // Those that compile and are lowered all the same are a bare v_sin, v_exp, v_log or v_sqrt.
  const Words rough = llvm == "15" ? Words{"sin", "exp", "sqrt"} : Words{"sin"};
  for (const std::string name : {"sin", "exp", "sqrt", "nearbyint", "roundeven"})
    for (const auto &[type, suffix] : {std::pair{"half", ".f16"}, {"double", ".f64"}}) {
      INFO(name << suffix << " with LLVM " << llvm);
      const std::string declaration =
          fmt::format("declare {0} @llvm.{1}{2}({0})", type, name, suffix);
      const std::string module =
          workspace.write("k.ll", applying(name + suffix, type).append(declaration));
      const bool compiles = run({systemProgram("llc-" + llvm), "-mtriple=amdgcn-amd-amdhsa",
                                 "-mcpu=gfx90a", module, "-o", "-"},
                                {{"LLVM_DISABLE_SYMBOLIZATION", "1"}})
                                .status == 0;
      const bool isRough =
          std::count(rough.begin(), rough.end(), name) != 0 && name + suffix != "sqrt.f16";
      const Outcome listed = workspace.bcresolve({"ls", "gfx90a", "--for", module, "--llvm", llvm});
      REQUIRE(listed.status == 0);
      CHECK(listed.lines().empty() == (compiles && !isRough));
    }
}

TEST_CASE("a module that needs no lowering links as if there were none") {
  const IrWorkspace workspace;
  const std::string module = readFile(input(GENERATE("exp.ll", "wave-sum.ll", "dead-helper.ll")));
  CHECK(workspace.linked(module) == workspace.linked(module, {"--no-lower-math"}));
}

TEST_CASE("linking twice changes nothing, and keeps the libraries' own approximations") {
  const IrWorkspace workspace;
  const std::string once =
      workspace.linked(storing("float", "call float @__ocml_native_sin_f32(float %x)",
                               "declare float @__ocml_native_sin_f32(float)"));
  CHECK(workspace.linked(once) == once);
}

TEST_CASE("a copy of ocml's function that is already there is not trusted to be whole") {
  const IrWorkspace workspace;
  const std::string specialised = R"(
    define internal fastcc double @__ocml_exp_f64() { ret double 1.0 }
    define double @one() { %r = call fastcc double @__ocml_exp_f64() ret double %r })";
  CHECK_THAT(workspace.linked(applying("exp", "double") + specialised),
             mentions("define internal fastcc double @__ocml_exp_f64.earlier()") &&
                 mentions("call double @__ocml_exp_f64(double %x)"));
}

TEST_CASE("link supplies C's names only when asked, and never over the module's own") {
  const IrWorkspace workspace;
  const std::string module = readFile(input("libm-sin.ll"));
  const Outcome plain = workspace.link(module);
  CHECK_THAT(plain.out, mentions("declare double @sin("));
  checkAdvice(plain.err, "uses sin", "--lower-math");
  CHECK_THAT(workspace.linked(module, {"--lower-math"}),
             mentions("@__ocml_sin_f64") && !mentions("@sin("));
  checkRefusal(workspace.compile(module, {"--no-lower-math"}), 1, "undefined symbol sin",
               "__ocml_sin_f64");
  CHECK_THAT(workspace.linked(storing("double", "call double @sin(double %x)",
                                      "define double @sin(double %x) { ret double %x }"),
                              {"--lower-math"}),
             !mentions("__ocml_"));
  checkRefusal(
      workspace.compile(storing("float", "call float @sin(float %x)", "declare float @sin(float)")),
      1, "undefined symbol sin", "declared as in C");
}

TEST_CASE("C's printf becomes HIP's, whatever the front end leaves unpromoted") {
  const IrWorkspace workspace;
  const std::string module = R"(
    @text = private addrspace(4) constant [12 x i8] c"%f %d %d %s\00"
    declare i32 @printf(ptr addrspace(4), ...)
    define amdgpu_kernel void @k(float %x, i8 %n, i1 %b, ptr addrspace(1) %s) {
      call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @text, float %x, i8 %n, i1 %b, ptr addrspace(1) %s)
      ret void
    })";
  CHECK_THAT(workspace.linked(module, {"--lower-math"}),
             mentions("fpext float %x to double") && mentions("sext i8 %n to i32") &&
                 mentions("zext i1 %b to i32") && mentions("@__ockl_printf_append_string_n("));
  REQUIRE(workspace.compile(module).status == 0);
  CHECK_THAT(workspace.notes(), mentions("hidden_hostcall_buffer"));
}

TEST_CASE("malloc and free use ockl's heap, or the sanitizer's") {
  const IrWorkspace workspace;
  const std::string module = R"(
    declare ptr @malloc(i64)
    declare void @free(ptr)
    define amdgpu_kernel void @k(ptr %p, i64 %n) {
      %old = load ptr, ptr %p
      call void @free(ptr %old)
      %new = call ptr @malloc(i64 %n)
      store ptr %new, ptr %p
      ret void
    })";
  CHECK_THAT(workspace.linked(module, {"--lower-math"}),
             mentions("@__ockl_dm_alloc(i64 %n)") && mentions("call void @__ockl_dm_dealloc("));
  CHECK_THAT(workspace.linked(module, {"--lower-math", "--asan", "-t", "gfx90a:xnack+"}),
             mentions("@__asan_malloc_impl(i64 %n") && mentions("call void @__asan_free_impl("));
  REQUIRE(workspace.compile(module, {"-O0"}).status == 0);
  CHECK_THAT(workspace.notes(), mentions("hidden_heap_v1"));
}

TEST_CASE("what compiled with no ROCm still does, and the rest says that ROCm is missing") {
  const IrWorkspace workspace("");
  CHECK_THAT(workspace.compile(readFile(input("memcpy.ll"))).err, isEmpty());
  checkRefusal(workspace.compile(readFile(input("pow-f32.ll"))), 1, "llvm.pow.f32",
               "--unsafe-math");
  CHECK_THAT(workspace.compile(readFile(input("pow-f32.ll")), {"--unsafe-math"}).err, isEmpty());
  checkRefusal(workspace.compile(strictly("pow", "float")), 1, "constrained.pow.f32",
               "--unsafe-math");
  CHECK(workspace.compile(storing("double", "call double @llvm.exp(double 1.0)")).status == 0);
  for (const char *module : {"exp-f64.ll", "libm-sin.ll", "printf-plain.ll"}) {
    const Outcome refused = workspace.compile(readFile(input(module)));
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, mentions("cannot find the ROCm device libraries"));
  }
}

TEST_CASE("a symbol that cannot be supplied gets advice of its own") {
  const IrWorkspace workspace;
  const auto [name, shown, advice] = GENERATE(table<std::string, std::string, std::string>(
      {{"__divti3", "__divti3", "compiler-rt"},
       {"__muldc3", "__muldc3", "compiler-rt"},
       {"__atomic_load", "__atomic_load", "libatomic"},
       {"__kmpc_target_init", "__kmpc_target_init", "OpenMP's device runtime"},
       {"__nv_sinf", "__nv_sinf", "CUDA"},
       {"__atomic_work_item_fence", "__atomic_work_item_fence", "retired"},
       {"__ocml_div_rte_f32", "__ocml_div_rte_f32", "retired"},
       {"__cxa_throw", "__cxa_throw", "exceptions"},
       {"strcpy", "strcpy", "C's library"},
       {"_ZN4mesh6refineEv", "mesh::refine()", "define it"}}));
  const std::string module =
      storing("i32", "call i32 @" + name + "()", "declare i32 @" + name + "()");
  checkAdvice(workspace.link(module).err, shown, advice);
  checkRefusal(workspace.compile(module), 1, shown, advice);
}

TEST_CASE("a declaration is accepted if it is passed alike, and only then") {
  const IrWorkspace workspace;
  const auto calling = [&](const std::string &result, const std::string &name,
                           const std::string &parameter) {
    return workspace.link(
        "declare " + result + " @" + name + "(" + parameter + ")\ndefine " + result + " @f(" +
        parameter + " %x) {\n" + (result == "void" ? "" : "%r = ") + "call " + result + " @" +
        name + "(" + parameter + " %x)\nret " + result + (result == "void" ? "" : " %r") + "\n}");
  };
  CHECK_THAT(calling("i64", "__ockl_dm_alloc", "i64").err, isEmpty());
  CHECK_THAT(calling("ptr", "__ockl_dm_alloc", "i64").err, isEmpty());
  CHECK_THAT(calling("void", "__ockl_dm_dealloc", "ptr").err, isEmpty());
  CHECK_THAT(calling("void", "__ockl_printf_begin", "i64").err, isEmpty());
  for (const Outcome &wrong :
       {calling("double", "__ockl_dm_alloc", "i64"), calling("i64", "__ockl_dm_alloc", "i32"),
        calling("ptr addrspace(3)", "__ockl_dm_alloc", "i64"),
        calling("i32", "__ocml_sin_f32", "i32"), calling("float", "__ocml_sin_f32", "float inreg")})
    checkRefusal(wrong, 1, "with the wrong type", "as the library defines it");
}

TEST_CASE("a wrong type is found however the function is reached") {
  const IrWorkspace workspace;
  checkRefusal(workspace.link(readFile(input("wrong-type-select.ll"))), 1,
               "__ocml_sin_f32 with the wrong type", "as the library defines it");
  // Each leaves the function's address in %f.
  const auto [route, rest] = GENERATE(table<std::string, std::string>(
      {{"%f = select i1 true, ptr @__ocml_sin_f32, ptr null", ""},
       {"%slot = alloca ptr, addrspace(5)\nstore ptr @__ocml_sin_f32, ptr addrspace(5) %slot\n"
        "%f = load ptr, ptr addrspace(5) %slot",
        ""},
       {"%at = getelementptr ptr, ptr addrspace(4) @table, i32 %n\n"
        "%f = load ptr, ptr addrspace(4) %at",
        "@table = addrspace(4) constant [2 x ptr] [ptr null, ptr @__ocml_sin_f32]"},
       {"%f = call ptr @same(ptr @__ocml_sin_f32)", "define ptr @same(ptr %f) { ret ptr %f }"}}));
  const auto reaching = [&, route = route, rest = rest](const std::string &type) {
    return workspace.link("declare float @__ocml_sin_f32(float)\ndefine " + type + " @g(" + type +
                          " %x, i32 %n) {\n" + route + "\n%r = call " + type + " %f(" + type +
                          " %x)\nret " + type + " %r\n}\n" + rest);
  };
  CHECK_THAT(reaching("float").err, isEmpty());
  checkRefusal(reaching("double"), 1, "with the wrong type", "as the library defines it");
}

TEST_CASE("an address that leaves the module is judged by its declaration") {
  const IrWorkspace workspace;
  const auto exporting = [&](const std::string &declaration) {
    return workspace.link("@hook = addrspace(1) global ptr @__ocml_sin_f32\ndeclare " +
                          declaration);
  };
  CHECK_THAT(exporting("float @__ocml_sin_f32(float)").err, isEmpty());
  CHECK_THAT(exporting("void @__ocml_sin_f32()").err, isEmpty());
  checkRefusal(exporting("double @__ocml_sin_f32(double)"), 1,
               "declares __ocml_sin_f32 with the wrong type", "as the library defines it");
}
