// Unmodified third-party programs, which fail alone and work under the shim.
#include "machine.h"

using namespace bcresolve::test;

namespace {

Words clang(const std::string &version, const std::string &language,
            const std::string &processor = "gfx906") {
  const Words start = {systemProgram("clang-" + version), "-O2", "-o", "k.co", "-x", language,
                       input("sin." + language)};
  if (language == "cl")
    return start + Words{"-target", "amdgcn-amd-amdhsa", "-mcpu=" + processor};
  return start + Words{"--offload-arch=" + processor, "--cuda-device-only", "-nogpuinc", "-c",
                       "--no-gpu-bundle-output"};
}

void checkCured(const Machine &machine, const Words &command, const Variables &extra = {}) {
  const Outcome failed = machine.alone(command, extra);
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, mentions("cannot find ROCm device library"));
  const Outcome cured = machine.shimmed(command, extra);
  REQUIRE(cured.status == 0);
  CHECK(cured.err.empty());
  machine.checkCodeObject("k.co");
}

/// The bytes of the string in MLIR's output that holds an ELF file; empty if there is none.
std::string embeddedObject(const std::string &text) {
  std::string bytes;
  for (size_t at = text.find("\\7FELF"); at < text.size() && text[at] != '"'; ++at) {
    const bool isEscape = text[at] == '\\';
    at += isEscape;
    if (!isEscape || text[at] == '\\')
      bytes += text[at];
    else
      bytes += static_cast<char>(std::stoi(text.substr(at++, 2), nullptr, 16));
  }
  return bytes;
}

void checkMlirCured(const std::string &version, const std::string &file, const Words &passes) {
  const Machine machine;
  const Words command =
      Words{systemProgram("mlir-opt-" + version), sourceDirectory() + "/test/shim/" + file} +
      passes;
  const Outcome failed = machine.alone(command);
  CHECK_THAT(failed.err, mentions("does not exist or is not a directory"));
  CHECK(embeddedObject(failed.out).empty());
  const Outcome cured = machine.shimmed(command);
  REQUIRE(cured.status == 0);
  CHECK(cured.err.empty());
  machine.checkCodeObject(machine.write("k.co", embeddedObject(cured.out)));
}

} // namespace

TEST_CASE("clang 15, 19 and 22 each get an install that they can read") {
  const std::string version = GENERATE("15", "19", "22");
  const std::string language = GENERATE("cl", "hip");
  CAPTURE(version, language);
  checkCured(Machine(), clang(version, language));
}

TEST_CASE("the shim changes nothing in the code that clang makes") {
  const Machine machine;
  const Words command = clang("19", "cl");
  const std::string folder = machine.path(Machine::folderOf("6.4.3"));
  REQUIRE(machine.alone(command + Words{"--rocm-device-lib-path=" + folder}).status == 0);
  const std::string expected = readFile(machine.path("work/k.co"));
  machine.remove("work/k.co");
  REQUIRE(machine.shimmed(command + Words{"-fno-integrated-cc1"}).status == 0);
  CHECK((readFile(machine.path("work/k.co")) == expected));
}

TEST_CASE("mlir-opt 15 gets its libraries and its linker") {
  checkMlirCured("15", "sin-mlir15.mlir", {"--gpu-to-hsaco=chip=gfx906"});
}

TEST_CASE("mlir-opt 19 gets its libraries and its linker") {
  checkMlirCured("19", "sin.mlir", {"--rocdl-attach-target=chip=gfx906", "--gpu-module-to-binary"});
}

TEST_CASE("a relative name on the command line is the user's own file") {
  const Machine machine({"10.1"});
  const std::string linker = systemProgram("llvm-link-19");
  for (const char *name : {"hip.bc", "./ocml.bc"})
    CHECK_THAT(machine.shimmed({linker, "-S", name}).err, mentions("No such file"));
  CHECK(machine.shimmed({linker, "-S", "../" + Machine::folderOf("10.1") + "/ocml.bc"}).status ==
        1);
  CHECK(machine.shimmed({linker, "-S", machine.path(Machine::folderOf("10.1") + "/ocml.bc")})
            .status == 0);
}

TEST_CASE("a chip that no install has is served by the built-in libraries, or gets advice") {
  const Machine machine({"5.2.3"});
  checkCured(machine, clang("19", "hip", "gfx1100"), {{"BCRESOLVE_BUILT_IN", "1"}});
  const Outcome refused = machine.shimmed(clang("19", "hip", "gfx1100"));
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err.substr(0, refused.err.find('\n')),
             mentions("do not support gfx1100") && mentions("bcresolve targets"));
}

TEST_CASE("clang works with ROCM_PATH naming a root that an upgrade removed") {
  checkCured(Machine(), clang("19", "hip"), {{"ROCM_PATH", "/opt/rocm-6.2.0"}});
}

TEST_CASE("clang works with an install that has dropped the daz and sqrt files") {
  const std::string version = GENERATE("19", "22");
  const Machine machine;
  machine.removeRetiredFiles(Machine::folderOf("6.4.3"));
  SECTION("which it does not find") {
    checkCured(machine, clang(version, "cl"));
  }
  SECTION("which it finds by ROCM_PATH") {
    checkCured(machine, clang(version, "hip"), {{"ROCM_PATH", machine.path("opt/rocm-6.4.3")}});
  }
  SECTION("which it is given, under any name") {
    const std::string folder = machine.addLibraries("libraries");
    machine.removeRetiredFiles("libraries");
    checkCured(machine, clang(version, "cl") + Words{"--rocm-device-lib-path=" + folder});
  }
}

TEST_CASE("clang compiles with libraries of a later LLVM, under the shim and after env", "[slow]") {
  const auto [version, release] =
      GENERATE(table<std::string, std::string>({{"22", "10.1"}, {"22", "7.1"}, {"19", "10.1"}}));
  CAPTURE(version, release);
  const Machine machine({release});
  const Words command = clang(version, "hip", "gfx942");
  const auto check = [&](const Outcome &compiled) {
    REQUIRE(compiled.status == 0);
    CHECK_THAT(compiled.err, isEmpty());
    machine.checkCodeObject("k.co");
    machine.remove("work/k.co");
  };
  const Variables found = {{"ROCM_PATH", machine.path("opt/rocm-" + release)}};
  CHECK(machine.alone(command, found).status == 1);
  check(machine.shimmed(command));
  check(machine.shimmed(command, found));
  check(machine.alone(Words{"/bin/sh", "-c", R"sh(eval "$("$0" env $OPTION)" && exec "$@")sh",
                            builtCommand("bcresolve")} +
                          command,
                      {{"OPTION", version == "22" ? "" : "--llvm=" + version}}));
  CHECK((readFile(machine.path(Machine::folderOf(release) + "/ocml.bc")) ==
         readFile(deviceLibraries(release) + "/ocml.bc")));
}

TEST_CASE("clang 19 compiles after env on an install without hip.bc") {
  const Machine machine({"6.4.3"});
  machine.remove(Machine::folderOf("6.4.3") + "/hip.bc");
  REQUIRE(machine
              .alone(Words{"/bin/sh", "-c", R"sh(eval "$("$0" env)" && exec "$@")sh",
                           builtCommand("bcresolve")} +
                     clang("19", "hip"))
              .status == 0);
  machine.checkCodeObject("k.co");
}

TEST_CASE("ls --llvm lists files that that LLVM links without a word") {
  const std::string version = GENERATE("19", "22");
  const Machine machine({"10.1"});
  const Words reader = {systemProgram("llvm-link-" + version), "-o", "all.bc"};
  const Words own = machine.bcresolve({"ls", "gfx942"}).lines();
  CHECK(own.at(0) == machine.path(Machine::folderOf("10.1") + "/ocml.bc"));
  CHECK(machine.bcresolve({"ls", "gfx942", "--llvm", "23"}).lines().at(0) == own.at(0));
  CHECK(machine.alone(reader + own).status == 1);
  const Outcome linked =
      machine.alone(reader + machine.bcresolve({"ls", "gfx942", "--llvm", version}).lines());
  CHECK(linked.status == 0);
  CHECK_THAT(linked.err, isEmpty());
}

TEST_CASE("clang gets the install that has its processor and its code object version") {
  const Machine machine;
  machine.link("opt/rocm", machine.path("opt/rocm-5.2.3"));
  checkCured(machine, clang("19", "hip", "gfx1100"));
  checkCured(machine, clang("22", "hip"));
}

TEST_CASE("a retired library is served as a valid empty module") {
  const std::string version = GENERATE("15", "19", "22");
  const Machine machine;
  const Words command = {systemProgram("llvm-link-" + version), "-S", staleFolder + "/hc.bc",
                         staleFolder + "/irif.amdgcn.bc"};
  CHECK(machine.alone(command).status == 1);
  const Outcome linked = machine.shimmed(command);
  REQUIRE(linked.status == 0);
  CHECK(linked.err.empty());
  CHECK_THAT(linked.out, mentions("amdgcn-amd-amdhsa") && !mentions("define") && !mentions("@"));
}

TEST_CASE("a generated switch file holds the value in its name") {
  const Machine machine({"5.2.3"});
  machine.removeRetiredFiles(Machine::folderOf("5.2.3"));
  const std::string reader = systemProgram("llvm-dis-15");
  CHECK_THAT(machine.shimmed({reader, staleFolder + "/oclc_daz_opt_on.bc", "-o", "-"}).out,
             mentions("@__oclc_daz_opt") && mentions("constant i8 1"));
  CHECK_THAT(machine.shimmed({reader, staleFolder + "/oclc_daz_opt_off.bc", "-o", "-"}).out,
             mentions("@__oclc_daz_opt") && mentions("constant i8 0"));
}

TEST_CASE("with no install that the LLVM can read, one line names both versions") {
  const Outcome outcome = Machine({"6.4.3"}).shimmed(clang("15", "cl"));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err.substr(0, outcome.err.find('\n')),
             mentions("bcresolve: error:") && mentions("LLVM 19") && mentions("LLVM 15"));
  CHECK(outcome.err.rfind("bcresolve:") == 0);
  CHECK_THAT(outcome.err, mentions("cannot find ROCm device library"));
}

TEST_CASE("make sees no phantom ocml.bc") {
  const Machine machine;
  machine.write("work/Makefile", "all: ocml.bc out/amdgcn/bitcode/ockl.bc\n%.bc:\n\t@echo $@\n");
  const Outcome made = machine.shimmed({systemProgram("make")}, {{"BCRESOLVE_LLVM", "19"}});
  CHECK(made.lines() == Words{"ocml.bc", "out/amdgcn/bitcode/ockl.bc"});
}

TEST_CASE("cp cannot write into a folder that only the shim shows") {
  const Machine machine;
  const std::string folder = machine.path("gone/rocm/amdgcn/bitcode");
  REQUIRE(machine.probe(asCompiler() + Words{"access", folder}) == Words{"0"});
  CHECK(machine.shimmed({"/bin/cp", machine.write("new.bc", "x"), folder + "/"}).status == 1);
}
