// The commands, with nowhere to write.
#include "leftovers.h"

using namespace bcresolve::test;

namespace {

/// Runs `script` in the scratch folder. "$0" is bcresolve, and "$1" a module.
Outcome inShell(const Scratch &scratch, const std::string &script) {
  return run({"/bin/bash", "-c", script, builtCommand("bcresolve"), input("many-functions.ll")},
             scratch.variables({{"HIP_DEVICE_LIB_PATH", deviceLibraries("5.2.3")}}), "",
             scratch.root());
}

} // namespace

TEST_CASE("a write that stops half way leaves the old output, and no other file") {
  const Scratch scratch;
  scratch.write("old", "precious");
  for (const std::string output : {"old", "new"})
    checkRefusal(inShell(scratch, R"(ulimit -f 4; "$0" link "$1" -t gfx90a -o )" + output), 1,
                 "cannot write '" + output, "free some space");
  checkRefusal(inShell(scratch, R"(ulimit -f 4; "$0" compile "$1" -t gfx90a -o old)"), 1,
               "cannot prepare code generation", "ulimit");
  CHECK(readFile(scratch.path("old")) == "precious");
  CHECK(entriesOf(scratch.root()) == std::set<std::string>{"old"});
}

TEST_CASE("a stdout that is full, closed or closes early is an error, not a signal") {
  const Scratch scratch;
  for (const std::string command : {"ls gfx90a", "env gfx90a", "ls gfx90a --json", "--help"})
    for (const char *redirection : {" >/dev/full", " >&-"})
      checkRefusal(inShell(scratch, "\"$0\" " + command + redirection), 1, "cannot write to stdout",
                   "open and has room");
  // The text is far more than a pipe holds.
  checkRefusal(inShell(scratch, R"(set -o pipefail; "$0" link "$1" -t gfx90a -S -o - | true)"), 1,
               "cannot write to stdout: Broken pipe", "open and has room");
}

TEST_CASE("a command with closed streams and SIGCHLD ignored still compiles") {
  const Scratch scratch;
  REQUIRE(inShell(scratch, R"("$0" compile "$1" -t gfx90a -O0 -o usual)").status == 0);
  REQUIRE(inShell(scratch, R"(exec env --ignore-signal=CHLD BCRESOLVE_DEBUG=1 \
                              "$0" compile "$1" -t gfx90a -O0 -o odd <&- >&- 2>&-)")
              .status == 0);
  CHECK((readFile(scratch.path("odd")) == readFile(scratch.path("usual"))));
}

TEST_CASE("output to /dev/stdout joins what else goes there") {
  const Scratch scratch;
  inShell(scratch,
          R"({ echo before; "$0" link "$1" -t gfx90a -S -o /dev/stdout; echo after; } >all)");
  const std::string all = readFile(scratch.path("all"));
  CHECK(all.substr(0, 9) == "before\n; ");
  CHECK(all.substr(all.size() - 8) == "}\nafter\n");
}

TEST_CASE("a non-blocking stdout with a slow reader gets everything") {
  const Scratch scratch;
  const std::string link = R"("$0" link "$1" -t gfx90a -S -o -)";
  const Outcome slow = inShell(scratch, "{ dd oflag=nonblock count=0 status=none; " + link +
                                            "; } | { sleep 1; cat; }");
  CHECK_THAT(slow.err, isEmpty());
  CHECK((slow.out == inShell(scratch, link).out));
}
