// What a module has decided without saying so, and what the libraries must then follow.
#include "testing.h"

using namespace bcresolve::test;

namespace {

struct Rocm : Scratch {
  explicit Rocm(const std::string &release = "6.4.3") {
    addLibraries("opt/rocm/amdgcn/bitcode", release);
  }

  Outcome compile(const std::string &module, const Words &options = {"-t", "gfx90a"}) const {
    return bcresolve(Words{"compile", module, "-o", "out"} + options);
  }

  std::string show(const char *tool, const Words &options) const {
    return run(Words{systemProgram(tool), path("out")} + options, {}).out;
  }

  std::string linked(const std::string &module, const Words &options) const {
    REQUIRE(bcresolve(Words{"link", module, "-o", "out"} + options).status == 0);
    return show("llvm-dis-22", {"-o", "-"});
  }

  /// The header's ABI version is the code object's less two.
  int compiledVersion(const std::string &module, const Words &options = {"-t", "gfx90a"}) const {
    REQUIRE(compile(module, options).status == 0);
    return readFile(path("out")).at(8) + 2;
  }
};

std::string replaced(std::string text, const std::string &old, const std::string &with) {
  return text.replace(text.find(old), old.size(), with);
}

const Words version5 = {"-t", "gfx90a", "--code-object-version", "5"};

} // namespace

TEST_CASE("a fixed size of the hidden arguments implies the code object version") {
  const Rocm rocm;
  const std::string module = input("hidden-args-56.ll");
  CHECK(rocm.compiledVersion(module) == 4);
  checkRefusal(rocm.compile(module, version5), 1, "version 4, but 5 was asked for",
               "leave out --code-object-version");
  checkRefusal(rocm.compile(rocm.write("both.ll", readFile(module) + R"(!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500})")),
               1, "disagrees with itself on the code object version", "same setting");
  CHECK(rocm.compiledVersion(
            rocm.write("256.ll", replaced(readFile(module), "\"56\"", "\"256\""))) == 5);
}

TEST_CASE("a module from clang 15 keeps the layout of hidden arguments that it was built for") {
  const Rocm rocm;
  const auto build = [&](const std::string &libraries) {
    REQUIRE(run({systemProgram("clang-15"), "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-O2",
                 libraries, "-c", "-emit-llvm", input("ids.cl"), "-o", rocm.path("ids.bc")},
                {})
                .status == 0);
    return rocm.path("ids.bc");
  };
  const std::string linked = build("--rocm-device-lib-path=" + deviceLibraries("5.2.3"));
  CHECK(rocm.compiledVersion(linked) == 4);
  checkRefusal(rocm.compile(linked, version5), 1, "version 4, but 5 was asked for",
               "leave out --code-object-version");
  // Until it is linked it has read no hidden argument, so the version is only its default.
  const std::string unlinked = build("-nogpulib");
  CHECK(rocm.compiledVersion(unlinked) == 4);
  CHECK(rocm.compiledVersion(unlinked, version5) == 5);
}

TEST_CASE("the libraries take the kernel's floating-point modes, and are inlined") {
  const Rocm rocm(GENERATE("6.4.3", "10.1"));
  REQUIRE(rocm.compile(input("ieee-off.ll")).status == 0);
  CHECK_THAT(rocm.show("llvm-objdump-22", {"-D"}), mentions("v_max_f64") && !mentions("s_swappc") &&
                                                       mentions(".amdhsa_ieee_mode 0") &&
                                                       mentions(".amdhsa_dx10_clamp 0"));

  // Another kernel in the default modes changes nothing for this one.
  const std::string mixed = rocm.write("mixed.ll", readFile(input("ieee-off.ll")) +
                                                       "define amdgpu_kernel void @other() {\n"
                                                       "  ret void\n}\n");
  REQUIRE(rocm.compile(mixed).status == 0);
  CHECK_THAT(rocm.show("llvm-objdump-22", {"-D"}), !mentions("s_swappc") &&
                                                       mentions(".amdhsa_ieee_mode 0") &&
                                                       mentions(".amdhsa_ieee_mode 1"));
}

TEST_CASE("a target feature that LLVM does not know is an error") {
  const Rocm rocm;
  const std::string module = input("unknown-feature.ll");
  const Outcome outcome = rocm.compile(module, {"-t", "gfx1030"});
  checkRefusal(outcome, 1, "target feature 'WavefrontSize64'", "did you mean +wavefrontsize64");
  CHECK(
      rocm.compile(rocm.write("known.ll", replaced(readFile(module), "WavefrontSize64", "cumode")),
                   {"-t", "gfx1030", "--strict"})
          .status == 0);
}

TEST_CASE("the sanitizer's runtime replaces ockl's heap, as it does in clang") {
  const std::string release = GENERATE("6.4.3", "7.1");
  const Rocm rocm(release);
  const auto linesOfTrim = [](const std::string &text) {
    const size_t start = text.rfind("define ", text.find("@__ockl_dm_trim(ptr n"));
    const std::string body = text.substr(start, text.find("\n}", start) - start);
    return std::count(body.begin(), body.end(), '\n');
  };
  const std::string runtime =
      run({systemProgram("llvm-dis-22"), deviceLibraries(release) + "/asanrtl.bc", "-o", "-"}, {})
          .out;
  const Words target = {"-t", "gfx90a:xnack+"};
  CHECK(linesOfTrim(rocm.linked(input("asan-heap.ll"), target + Words{"--asan"})) ==
        linesOfTrim(runtime));
  CHECK(linesOfTrim(rocm.linked(input("asan-heap.ll"), target)) > linesOfTrim(runtime) + 100);
}
