// bcresolve run.
#include "machine.h"

#include <filesystem>

using namespace bcresolve::test;
namespace fs = std::filesystem;

namespace {

Words readingOcml() {
  return {probeProgram(), "open", staleFolder + "/ocml.bc"};
}

Words shell(const std::string &script) {
  return {"/bin/sh", "-c", script};
}

Words under(const Words &program, const Words &options = {}) {
  return Words{builtCommand("bcresolve"), "run"} + options + Words{"--"} + program;
}

} // namespace

TEST_CASE("run puts the program and its children under the shim") {
  const Machine machine;
  const Outcome outcome = machine.alone(under(shell("\"$0\" \"$@\"; true") + readingOcml()));
  CHECK(outcome.lines() == Words{sizeOf("6.4.3")});
  CHECK(outcome.err.empty());
}

TEST_CASE("run keeps an existing LD_PRELOAD, in front, and adds the shim once") {
  const Machine machine(noRocm);
  const std::string other = asCompiler(19).back();
  const Words show = {"/usr/bin/printenv", "LD_PRELOAD"};
  CHECK(machine.alone(under(under(show)), {{"LD_PRELOAD", other}}).lines() ==
        Words{other + ":" + fs::canonical(SHIM).string()});
}

TEST_CASE("run hands the program its arguments untouched, with or without --") {
  const Machine machine(noRocm);
  const Words arguments = {"--help", "--llvm", "[a,b]", "", "--", "two words"};
  const Words program = Words{"printf", "<%s>"} + arguments;
  const std::string expected = "<--help><--llvm><[a,b]><><--><two words>";
  CHECK(machine.alone(under(program)).out == expected);
  CHECK(machine.bcresolve(Words{"run", "--llvm", "19"} + program).out == expected);
}

TEST_CASE("run ends as the program does, by status or by signal") {
  const Machine machine(noRocm);
  CHECK(machine.alone(under(shell("exit 42"))).status == 42);
  CHECK(machine.alone(under(shell("kill -TERM $$"))).status < 0);
}

TEST_CASE("the program inherits run's process ID, signal settings and closed streams") {
  const Machine machine(noRocm);
  const Words show = {"grep", "^Sig[IB]", "/proc/self/status"};
  const Words ignoring = shell(R"(trap '' ABRT HUP; exec "$0" "$@")");
  const Words expected = machine.alone(ignoring + show).lines();
  REQUIRE(expected.size() == 2);
  CHECK(machine.alone(ignoring + under(show)).lines() == expected);

  const Words ids = machine
                        .alone(shell(R"(echo $$; exec "$0" "$@" <&-)") +
                               under(shell("test -e /proc/$$/fd/0 || echo $$")))
                        .lines();
  REQUIRE(ids.size() == 2);
  CHECK(ids[0] == ids[1]);
}

TEST_CASE("run reports a program that it cannot start as a shell does") {
  const Machine machine(noRocm);
  // The test support takes these two statuses for its own failure to start the command.
  const Words showingStatus = shell(R"("$0" "$@"; echo $?)");
  const Outcome missing = machine.alone(showingStatus + under({"no-such-program"}));
  CHECK(missing.out == "127\n");
  CHECK_THAT(missing.err, mentions("cannot run 'no-such-program'"));
  CHECK(machine.alone(showingStatus + under({machine.write("data", "")})).out == "126\n");
  CHECK(machine.alone(under({})).status == 2);
  CHECK(machine.alone(under({"true"}, {"--wave", "32"})).status == 2);
}

TEST_CASE("run's search options reach the shim") {
  const Machine machine;
  const Words old = {sizeOf("5.2.3")};
  CHECK(machine.alone(under(readingOcml(), {"--llvm=15"})).lines() == old);
  CHECK(machine.alone(under(readingOcml(), {"--rocm-path", "../opt/rocm-5.2.3"})).lines() == old);
  machine.addLibraries("other/opt/rocm/amdgcn/bitcode", "5.2.3");
  CHECK(machine.alone(under(readingOcml(), {"--sysroot", "../other"})).lines() == old);
}

TEST_CASE("a path given to run is the only place that is served") {
  const Machine machine;
  const Words asLlvm15 = Words{probeProgram()} + asCompiler(15) + Words{"open", "ocml.bc"};
  const Words onlyNew = {"--device-lib-path", machine.path(Machine::folderOf("6.4.3"))};
  CHECK(machine.alone(under(asLlvm15, onlyNew)).lines() == Words{notFound});
  const Outcome refused = machine.alone(under({"echo", "ran"}, {"--rocm-path", "/gone"}));
  CHECK(refused.status == 1);
  CHECK(refused.out.empty());
}

TEST_CASE("run works from a tree that was moved to a path with a space, and misses its shim") {
  const Machine machine;
  const auto move = [&](const std::string &file) {
    const fs::path inBuild = fs::path(file).lexically_relative(buildDirectory());
    return machine.writeProgram("my tools" / inBuild, readFile(file));
  };
  const Words command = Words{move(builtCommand("bcresolve")), "run"} + readingOcml();
  move(RESOLVER);
  const Outcome refused = machine.alone(command);
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, mentions("cannot preload"));
  move(SHIM);
  CHECK(machine.alone(command).lines() == Words{sizeOf("6.4.3")});
}
