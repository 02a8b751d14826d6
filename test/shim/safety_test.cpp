// The shim as a guest in another's process, and its private folder.
#include "machine.h"

#include <filesystem>
#include <unistd.h>

using namespace bcresolve::test;
namespace fs = std::filesystem;

namespace {

const std::string ocml = staleFolder + "/ocml.bc";
const std::string generated = staleFolder + "/hc.bc";

/// Checks that a generated file is served, from the temporary folder.
void checkFallsBack(const Machine &machine, Variables extra = {}) {
  extra.insert({{"TMPDIR", machine.makeFolder("tmp")}, {"BCRESOLVE_DEBUG", "1"}});
  const Outcome outcome =
      machine.shimmed(Words{probeProgram()} + asCompiler() + Words{"access", generated}, extra);
  CHECK(outcome.lines() == Words{"0"});
  CHECK_THAT(outcome.err, mentions("hc.bc -> " + machine.path("tmp/bcresolve-")));
}

} // namespace

TEST_CASE("the shim needs only libc, as old as glibc 2.17", "[uninstrumented]") {
  const Outcome dump = Machine(noRocm).alone({systemProgram("llvm-objdump-22"), "-p", SHIM});
  Words needed;
  for (const std::string &line : dump.lines()) {
    if (line.find("NEEDED") != std::string::npos)
      needed.push_back(line.substr(line.rfind(' ') + 1));
    if (const size_t at = line.find("GLIBC_2."); at != std::string::npos)
      CHECK(std::stoi(line.substr(at + 8)) <= 17);
  }
  CHECK(needed == Words{"libdl.so.2", "libc.so.6"});
}

TEST_CASE("the shim exports nothing but functions of libc", "[uninstrumented]") {
  const Machine machine(noRocm);
  const Words listing = {systemProgram("llvm-nm-22"), "-D", "--defined-only", "-j"};
  const Words exports = machine.alone(listing + Words{SHIM}).lines();
  const std::string libc =
      "\n" + machine.alone(listing + Words{deviceLibraries("5.2.3") + "/../../libc.so.6"}).out;
  REQUIRE(!exports.empty());
  for (const std::string &name : exports) {
    CAPTURE(name);
    CHECK((libc.find("\n" + name + "@") != std::string::npos));
  }
}

TEST_CASE("the resolver is loaded only on the first miss of a device library") {
  const Words isLoaded = {"is-mapped", "libbcresolve.so"};
  CHECK(Machine().probe(Words{"open", "kernel.bc", "open", "=ocml.bc"} + isLoaded +
                        Words{"open", ocml} + isLoaded) ==
        Words{notFound, notFound, "0", sizeOf("6.4.3"), "1"});
}

TEST_CASE("threads that miss at once all get the same answer") {
  CHECK(Machine().probe({"threads", ocml}) == Words{sizeOf("6.4.3")});
}

TEST_CASE("children forked while threads are resolving get the answer too") {
  CHECK(Machine().probe({"threads-and-forks", ocml}) == Words{sizeOf("6.4.3")});
}

TEST_CASE("thirty-two processes on an empty cache all succeed") {
  const Machine machine;
  const Variables temporary = {{"TMPDIR", machine.makeFolder("tmp")}};
  const Words sizes = machine.probe({"processes", generated}, temporary);
  CHECK(sizes == machine.probe({"open", generated}, temporary));
  CHECK(std::stoi(sizes.at(0)) > 0);
  CHECK(fs::is_empty(machine.path("tmp")));
}

TEST_CASE("another library's constructor is answered, before or after the shim's own") {
  const Machine machine;
  const std::string reader = builtFile("test/shim/libshim-early-reader.so");
  const Words expected = {sizeOf("6.4.3")};
  CHECK(machine.probe({}, {{"LD_PRELOAD", reader}}) == Words{notFound});
  CHECK(machine.probe({}, {{"LD_PRELOAD", reader + ":" SHIM}}) == expected);
  CHECK(machine.probe({}, {{"LD_PRELOAD", SHIM ":" + reader}}) == expected);
  CHECK(machine.probe({"load", reader}) == expected);
}

TEST_CASE("with no install, or no resolver, the program gets its original result") {
  const Words actions = {"open", ocml, "opendir", staleFolder};
  const Outcome outcome = Machine(noRocm).shimmed(Words{probeProgram()} + actions);
  CHECK(outcome.lines() == Words{notFound, notFound});
  CHECK_THAT(outcome.err, mentions("cannot find the ROCm device libraries") &&
                              mentions("install rocm-device-libs"));
  CHECK(outcome.err.find('\n') == outcome.err.size() - 1);
  // As a compiler does with its output.
  CHECK(Machine(noRocm).probe(asCompiler(19) + Words{"stat", "=hip.bc"}) == Words{notFound});

  const Machine machine;
  const Variables lonely = {{"LD_PRELOAD", machine.write("lib/shim.so", readFile(SHIM))}};
  CHECK(machine.probe(actions, lonely) == Words{notFound, notFound});
  machine.write("lib" / fs::path(RESOLVER).filename(), "not a library");
  CHECK(machine.probe(actions, lonely) == Words{notFound, notFound});
}

TEST_CASE("a shim preloaded by a link with a relative path finds its resolver after chdir") {
  const Machine machine;
  machine.link("work/shim.so", SHIM);
  CHECK(machine.probe({"chdir", "/", "open", ocml}, {{"LD_PRELOAD", "./shim.so"}}) ==
        Words{sizeOf("6.4.3")});
}

TEST_CASE("the private folder is the user's alone, and may be deleted at any time",
          "[uninstrumented]") {
  const Machine machine;
  const std::string cache = machine.path(".cache/bcresolve");
  CHECK(machine.probe(asCompiler() + Words{"access", generated, "shell", "rm -r " + cache, "access",
                                           generated}) == Words{"0", "0"});
  CHECK(fs::status(cache).permissions() == fs::perms::owner_all);
}

TEST_CASE("a generated file that was damaged is made again", "[uninstrumented]") {
  const Machine machine;
  const std::string damage = "truncate -cs 8 " + machine.path(".cache/bcresolve/*/hc.bc");
  const Words sizes = machine.probe({"open", generated, "shell", damage, "open", generated});
  REQUIRE(sizes.size() == 2);
  CHECK(std::stoi(sizes[0]) > 8);
  CHECK(sizes[1] == sizes[0]);
}

TEST_CASE("a read-only home falls back to the temporary folder") {
  // Not even root can make a folder there.
  checkFallsBack(Machine(), {{"HOME", "/proc"}});
}

TEST_CASE("a cache that others can write to is not used") {
  const Machine machine;
  fs::permissions(machine.makeFolder(".cache/bcresolve"), fs::perms::all);
  checkFallsBack(machine);
}

TEST_CASE("a cache that belongs to another user is not used") {
  const Machine machine;
  if (chown(machine.makeFolder(".cache/bcresolve").c_str(), geteuid() + 1, getegid()) != 0)
    skipForLackOf("the right to give a folder away");
  checkFallsBack(machine);
}
