#include "machine.h"

#include <filesystem>

namespace bcresolve::test {

Machine::Machine(const Words &releases) {
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator("/opt", ignored))
    if (entry.path().filename().string().rfind("rocm", 0) == 0)
      skipForLackOf("a machine without " + entry.path().string());
  for (const std::string &release : releases)
    addLibraries(folderOf(release), release);
  makeFolder("work");
}

std::string Machine::folderOf(const std::string &release) {
  return "opt/rocm-" + release + (release == "2.7.0" ? "/lib" : "/amdgcn/bitcode");
}

void Machine::removeRetiredFiles(const std::string &folder) const {
  for (const char *name :
       {"daz_opt_off", "daz_opt_on", "correctly_rounded_sqrt_off", "correctly_rounded_sqrt_on"})
    remove(folder + "/oclc_" + name + ".bc");
}

Outcome Machine::alone(const Words &command, const Variables &extra) const {
  return run(command, variables(extra), "", path("work"));
}

Outcome Machine::shimmed(const Words &command, Variables extra) const {
  extra.emplace("LD_PRELOAD", SHIM);
  return alone(command, extra);
}

Words Machine::probe(const Words &actions, const Variables &extra) const {
  const Outcome outcome = shimmed(Words{probeProgram()} + actions, extra);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.empty());
  return outcome.lines();
}

void Machine::checkCodeObject(const std::string &file) const {
  const Outcome dump = alone({systemProgram("llvm-objdump-22"), "--syms", "--disassemble", file});
  REQUIRE(dump.status == 0);
  CHECK_THAT(dump.out, mentions("elf64-amdgpu"));
  CHECK_THAT(dump.out, mentions(" k.kd"));
  CHECK_THAT(dump.out, !mentions("*UND*"));
  // 2/pi, by which ocml's sine reduces its argument.
  CHECK_THAT(dump.out, mentions("0x3f22f983"));
}

std::string probeProgram() {
  return builtFile("test/shim/shim-probe");
}

Words asCompiler(unsigned major) {
  return {"call-from", builtFile("test/shim/libshim-mock-llvm-" + std::to_string(major) + ".so")};
}

std::string sizeOf(const std::string &release, const std::string &name) {
  return std::to_string(std::filesystem::file_size(deviceLibraries(release) + "/" + name));
}

} // namespace bcresolve::test
