// `ls`: targets, the files that they need, and the control files that are generated.
#include "testing.h"

#include <regex>

using namespace bcresolve::test;

namespace {

Outcome list(const std::string &release, const Words &arguments) {
  return Scratch().bcresolve(Words{"ls", "--device-lib-path", deviceLibraries(release)} +
                             arguments);
}

/// The name, type and value of each control constant in a bitcode file.
std::map<std::string, std::string> constantsIn(const std::string &path, const std::string &llvm) {
  const Outcome text = run({systemProgram("llvm-dis-" + llvm), path, "-o", "-"}, {});
  REQUIRE(text.status == 0);
  static const std::regex definition(R"(@(__oclc_\w+) = linkonce_odr .*\(4\) constant (i\d+ \d+))");
  std::map<std::string, std::string> constants;
  for (const std::string &line : text.lines())
    if (std::smatch match; line[0] == '@' && std::regex_search(line, match, definition))
      constants[match[1]] = match[2];
  return constants;
}

/// ocml and ockl alone, as Triton and IREE ship them.
void addBundle(const Scratch &scratch, const std::string &release) {
  for (const std::string &name : Words{"/ocml.bc", "/ockl.bc"})
    scratch.link("opt/rocm/amdgcn/bitcode" + name, deviceLibraries(release) + name);
}

} // namespace

TEST_CASE("bcresolve-ls is bcresolve ls, and prints absolute paths") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  const Outcome listed = run({builtCommand("bcresolve-ls"), "gfx90a"}, scratch.variables());
  REQUIRE(listed.status == 0);
  CHECK(listed.lines().at(1) == folder + "/ocml.bc");
  CHECK(listed.err.empty());
  CHECK(listed.out == scratch.bcresolve({"ls", "gfx90a"}).out);
}

TEST_CASE("each spelling of a target gives its canonical ID and ISA number") {
  const Outcome listed =
      list("6.4.3", {"--json", "gfx908:xnack-:sramecc+", "amdgcn-amd-amdhsa--gfx90a", "GFX90C",
                     "hipv4-amdgcn-amd-amdhsa--gfx11-generic", "fiji", "gfx9-4-generic"});
  CHECK(listed.jsonAll("results.*.target") == Words{"gfx908:sramecc+:xnack-", "gfx90a", "gfx90c",
                                                    "gfx11-generic", "gfx803", "gfx9-4-generic"});
  CHECK(listed.jsonAll("results.*.isa_version") ==
        Words{"9008", "9010", "9012", "11003", "8003", "9402"});
  CHECK(listed.json("results.2.files.8.name") == "oclc_isa_version_90c.bc");
  CHECK(listed.json("schema_version") == "1");
}

TEST_CASE("a malformed target is bad usage, with the correction") {
  const std::vector<Words> rows = {
      {"gxf1032", "no such processor", "did you mean gfx1032?"},
      {"1100", "no such processor", "did you mean gfx1100?"},
      {"gfx11-genric", "no such processor", "did you mean gfx11-generic?"},
      {"9.0.10", "no such processor", "did you mean gfx90a?"},
      {"native", "no such processor", "leave out the target"},
      {"sm_80", "no such processor", "gfx90a"},
      {"", "names no processor", "gfx90a"},
      {"gfx90a:xnack", "has no sign", "xnack+"},
      {"gfx90a:xnack+:xnack-", "twice", "once"},
      {"gfx1030:xnack+", "gfx1030 has no xnack", "leave out :xnack+"},
      {"gfx90a:ecc+", "is not a feature", "sramecc"},
      {std::string(5000, 'g'), "over 256 bytes", "gfx90a"}};
  for (const Words &row : rows)
    checkRefusal(list("6.4.3", {"gfx90a", row[0]}), 2, row[1], row[2]);
}

TEST_CASE("settings that the processor cannot have are errors") {
  checkRefusal(list("6.4.3", {"gfx90a", "--wave", "32"}), 1, "no wave size 32", "--wave 64");
  checkRefusal(list("6.4.3", {"gfx11-generic", "--code-object-version", "5"}), 1,
               "needs code object version 6", "--code-object-version 6");
}

TEST_CASE("a code object version that the install lacks names those that it has") {
  const Outcome listed = list("5.2.3", {"gfx90a", "--code-object-version", "6"});
  checkRefusal(listed, 1, "code object version 6", "-mcode-object-version=5");
  CHECK_THAT(listed.err, mentions("versions 4 and 5"));
  checkRefusal(list("2.7.0", {"gfx906", "--code-object-version", "5"}), 1, "code object version 5",
               "-mcode-object-version=4");
}

TEST_CASE("an install that predates the chip shows its targets, and JSON has the error too") {
  const Outcome listed = list("5.2.3", {"gfx1100"});
  checkRefusal(listed, 1, "do not support gfx1100", "a ROCm that supports gfx1100");
  CHECK_THAT(listed.err, mentions("gfx1036"));
  const Outcome json = list("5.2.3", {"gfx1100", "--json"});
  CHECK(json.status == 1);
  CHECK(json.json("ok") == "false");
  CHECK(json.json("errors.0.code") == "unsupported-target");
}

TEST_CASE("a processor newer than this code is served if the install has its file") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  checkRefusal(scratch.bcresolve({"ls", "gfx1410"}), 1, "not a known processor", "check the name");
  const std::string source = "target triple = \"amdgcn-amd-amdhsa\"\n@__oclc_ISA_version = "
                             "linkonce_odr hidden addrspace(4) constant i32 14100\n";
  run({systemProgram("llvm-as-19"), "-o", folder + "/oclc_isa_version_1410.bc"}, {}, source);
  const Outcome listed = scratch.bcresolve({"ls", "gfx1410", "--json"});
  CHECK(listed.json("results.0.isa_version") == "14100");
  CHECK(listed.json("results.0.wave_size") == "32");
}

TEST_CASE("with a module, only the files that its symbols reach are listed") {
  CHECK(list("6.4.3", {"gfx90a", "--for", input("code-object-4.ll")}).fileNames() ==
        Words{"ockl.bc", "oclc_abi_version_400.bc"});
  CHECK(list("6.4.3", {"gfx90a", "--for", input("exp.ll")}).fileNames().at(0) == "ocml.bc");
  CHECK_THAT(list("6.4.3", {"gfx90a", "--for", input("exp.ll")}).out, !mentions("ockl"));
}

TEST_CASE("retired files that nothing refers to are left out") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  for (const char *stem : {"hip", "oclc_daz_opt_on", "oclc_daz_opt_off",
                           "oclc_correctly_rounded_sqrt_on", "oclc_correctly_rounded_sqrt_off"})
    scratch.remove(std::string("opt/rocm/amdgcn/bitcode/") + stem + ".bc");
  const Outcome listed = scratch.bcresolve({"ls", "gfx90a"});
  CHECK_THAT(listed.err, isEmpty());
  // ocml 6.4.3 still reads the sqrt constant.
  CHECK_THAT(listed.out, !mentions("daz") && !mentions("hip.bc") &&
                             mentions(scratch.path(".cache/bcresolve")) && mentions("sqrt_on.bc"));
}

TEST_CASE("generated controls hold AMD's values, for LLVM 15, 19 and 22") {
  const std::string release = GENERATE("5.2.3", "6.4.3");
  const Scratch scratch;
  addBundle(scratch, release);
  const Words paths = scratch.bcresolve({"ls", "gfx90a", "--code-object-version", "5"}).lines() +
                      scratch
                          .bcresolve({"ls", "gfx1030", "--fast-math", "--daz",
                                      "--no-correctly-rounded-sqrt", "--code-object-version", "4"})
                          .lines();
  size_t compared = 0;
  for (const std::string &path : paths) {
    if (path.find("/oclc_") == std::string::npos)
      continue;
    CAPTURE(release, path);
    const auto amd = constantsIn(deviceLibraries(release) + path.substr(path.rfind('/')), "22");
    REQUIRE(!amd.empty());
    for (const char *llvm : {"15", "19", "22"}) {
      auto generated = constantsIn(path, llvm);
      for (const auto &[name, value] : amd)
        CHECK(generated[name] == value);
    }
    ++compared;
  }
  CHECK(compared == (release == "5.2.3" ? 14 : 12));
}

TEST_CASE("clang 15, 19 and 22 link a bundle with its generated controls") {
  const Scratch scratch;
  addBundle(scratch, "5.2.3");
  Words libraries;
  for (const std::string &path : scratch.bcresolve({"ls", "gfx90a"}).lines())
    libraries = libraries + Words{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", path};
  for (const char *clang : {"clang-15", "clang-19", "clang-22"}) {
    const Outcome compiled =
        run(Words{systemProgram(clang), "-xhip", "-nogpuinc", "-nogpulib", "--cuda-device-only",
                  "--offload-arch=gfx90a", "-O3", "-S", "-o-", input("sin.hip")} +
                libraries,
            scratch.variables());
    CHECK(compiled.status == 0);
    CHECK_THAT(compiled.out, mentions("v_fma") && !mentions("__oclc_finite_only_opt"));
  }
}

TEST_CASE("a generated file that was changed is left alone, and made again elsewhere") {
  const Scratch scratch;
  addBundle(scratch, "6.4.3");
  const std::string path = scratch.bcresolve({"ls", "gfx90a"}).lines().at(2);
  const std::string contents = readFile(path);
  scratch.write(path.substr(scratch.root().size() + 1), "spoilt");
  CHECK(readFile(scratch.bcresolve({"ls", "gfx90a"}).lines().at(2)) == contents);
  CHECK(readFile(path) == "spoilt");
}

TEST_CASE("with a read-only home, generated files go to the temporary folder") {
  const Scratch scratch;
  addBundle(scratch, "6.4.3");
  const Variables variables = scratch.variables(
      {{"HOME", scratch.makeFolder("home")}, {"TMPDIR", scratch.makeFolder("tmp")}});
  run({"/bin/chmod", "555", scratch.path("home")}, {});
  const Outcome listed =
      run(withoutPrivileges({builtCommand("bcresolve-ls"), "gfx90a"}), variables);
  CHECK_THAT(listed.err, isEmpty());
  CHECK_THAT(listed.lines().at(2), mentions(scratch.path("tmp/bcresolve-")));
  CHECK(!scratch.has("home/.cache"));
}
