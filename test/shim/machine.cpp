#include "machine.h"

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

namespace bcresolve::test {
namespace {

namespace fs = std::filesystem;

bool enterOwnMounts() {
  const uid_t user = getuid();
  const gid_t group = getgid();
  if (unshare(CLONE_NEWNS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
      return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user << ' ' << user << " 1";
    std::ofstream("/proc/self/gid_map") << group << ' ' << group << " 1";
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

/// Programs would find the real machine's ROCm. So this process and its children get an /opt of
/// their own, with all else that is in the real one.
void hideRealRocm() {
  std::error_code ignored;
  std::vector<fs::path> rocms, others;
  for (const auto &entry : fs::directory_iterator("/opt", ignored))
    (entry.path().filename().string().rfind("rocm", 0) == 0 ? rocms : others).push_back(entry);
  if (rocms.empty())
    return;
  const int real = enterOwnMounts() ? open("/opt", O_PATH | O_CLOEXEC) : -1;
  if (real < 0 || mount("none", "/opt", "tmpfs", 0, "mode=755") != 0)
    skipForLackOf("a mount namespace, to hide " + rocms.front().string());
  for (const fs::path &other : others) {
    const fs::path source = fs::path("/proc/self/fd") / std::to_string(real) / other.filename();
    if (fs::is_directory(source, ignored) && fs::create_directory(other))
      CHECK(mount(source.c_str(), other.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0);
  }
  close(real);
}

} // namespace

Machine::Machine(const Words &releases) {
  hideRealRocm();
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
