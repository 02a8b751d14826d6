// The worker, the launcher and HIP fail in each way. Shell scripts stand for the child programs.
#include "leftovers.h"

#include "checks/verify.h"
#include "emulated_run.h"

namespace bcresolve::test {
namespace {

struct Misbehaviour {
  const char *script;
  const char *cause;
};

constexpr Misbehaviour misbehaviours[] = {
    {"kill -KILL $$", "signal 9"},
    {"echo last words >&2; exit 3", "last words"},
    {"exec /bin/sleep 600", "within 0.3 s"},
    {R"(printf '\77\0\0\0\0\0\0\0\1short' >&3)", "without a proper reply"},
    {"exec /usr/bin/head -c 99999 /dev/urandom >&3", "without a proper reply"},
    {R"(printf '\1\0\0\0\0\0\0\0\1more' >&3)", "without a proper reply"},
    {R"(printf '\2\0\0\0\0\0\0\0\1x' >&3)", "cannot be read"},
};

/// The real child programs, of which a test replaces one.
struct Bench : Scratch {
  Variables environment = onMock("gfx90a", {{"TMPDIR", makeFolder("tmp")}});
  Options options = optionsWith(deviceLibraries("5.2.3"));

  Bench() {
    options.hipLibrary = hipLibrary("5.2.3");
    for (const char *program : {"bcresolve-worker", "bcresolve-launcher"})
      link(program, childProgram(program));
  }

  void replace(const char *program, const std::string &script) const {
    writeProgram(program, "#!/bin/sh\n" + script);
  }

  System system() const { return System({environment.begin(), environment.end()}); }

  /// What `verify` says in `stage`, which must not have passed.
  std::string finding(const std::string &stage, Status expected = Status::Failed) const {
    const Leftovers leftovers;
    Journal journal;
    Expected<Verification> result = verify(Driver(system(), options, root()), "gfx90a", journal);
    REQUIRE(static_cast<bool>(result));
    leftovers.checkNone();
    CHECK(entriesOf(path("tmp")).empty());
    const Check &check = *llvm::find_if(result->verdict.checks,
                                        [&](const Check &each) { return each.name == stage; });
    CHECK(check.status == expected);
    CHECK(!result->verdict.ranOnGpu);
    return check.finding.render();
  }

  /// The error of running the worker with a short time limit.
  std::string workerError(double limit) {
    const Leftovers leftovers;
    options.timeout = limit;
    Journal journal;
    Error error =
        Driver(system(), options, root())
            .run({Product::CodeObject, {Input::of("k.ll", "; nothing")}, {}, {"gfx90a"}}, journal)
            .takeError();
    leftovers.checkNone();
    return takeDiagnostic(std::move(error)).render();
  }
};

double limitFor(const Misbehaviour &misbehaviour) {
  return StringRef(misbehaviour.script).contains("sleep") ? 0.3 : 60;
}

const char *adviceFor(const Misbehaviour &misbehaviour, const char *usual) {
  return StringRef(misbehaviour.cause) == "cannot be read" ? "reinstall" : usual;
}

} // namespace

TEST_CASE("a worker that is missing, dies, hangs or babbles gives an error and leaves nothing") {
  Bench bench;
  for (const Misbehaviour &misbehaviour : misbehaviours) {
    bench.replace("bcresolve-worker", misbehaviour.script);
    checkAdvice(bench.workerError(limitFor(misbehaviour)), misbehaviour.cause,
                adviceFor(misbehaviour, "llc"));
  }
  bench.write("bcresolve-worker", "not a program");
  checkAdvice(bench.workerError(60), "cannot start", "reinstall");
  bench.remove("bcresolve-worker");
  checkAdvice(bench.workerError(60), "bcresolve-worker: No such file", "reinstall");
}

TEST_CASE("a worker of another build refuses its host's requests") {
  const Pool pool({parentPath(childProgram("bcresolve-worker")), {}}, "bcresolve-worker",
                  {encode(Setup{"0.0.1", {}, "", {}, FrontEnd::C})});
  Activity activity{"the work", "advice", Seconds(60)};
  const auto reply =
      llvm::cantFail(exchangeOne<Reply<Generated>>(pool, encodeRequest(JoinRequest()), activity));
  checkAdvice(reply.report.error.value_or(Diagnostic()).render(), "another build", "reinstall");
}

TEST_CASE("an idle child is ended, with the thread that watched it") {
  const Bench bench;
  bench.replace("bcresolve-worker", R"(printf '\2\0\0\0\0\0\0\0\0x' >&3; exec /bin/sleep 600)");
  const Pool pool({bench.root(), {}}, "bcresolve-worker", {"", 1, std::chrono::milliseconds(200)});
  Activity activity{"the work", "advice", Seconds(60)};
  const Leftovers leftovers;
  CHECK(llvm::cantFail(exchangeOne<char>(pool, "?", activity)) == 'x');
  for (int wait = 0; wait < 6000 && entriesOf("/proc/self/task").size() > 1; ++wait)
    usleep(10000);
  CHECK(entriesOf("/proc/self/task").size() == 1);
  leftovers.checkNone();
}

TEST_CASE("a launcher that is missing, dies, hangs or babbles gives an error and leaves nothing") {
  Bench bench;
  for (const Misbehaviour &misbehaviour : misbehaviours) {
    bench.replace("bcresolve-launcher", misbehaviour.script);
    bench.options.timeout = limitFor(misbehaviour);
    checkAdvice(bench.finding("gpu"), misbehaviour.cause, adviceFor(misbehaviour, "dmesg"));
  }
  bench.replace("bcresolve-launcher", "/bin/mktemp -d && kill -KILL $$");
  CHECK_THAT(bench.finding("gpu"), mentions(bench.path("tmp/")));
  bench.remove("bcresolve-launcher");
  checkAdvice(bench.finding("gpu"), "bcresolve-launcher: No such file", "reinstall");
}

TEST_CASE("a child that prints without end is stopped long before its time limit") {
  Bench bench;
  bench.replace("bcresolve-worker", "exec /usr/bin/yes rubbish");
  const std::string error = bench.workerError(300);
  checkAdvice(error, "wrote without end", "llc");
  CHECK(error.size() < 2000);
}

TEST_CASE("a child gets none of the host's descriptors") {
  Bench bench;
  constexpr int hostsOwn = 50;
  REQUIRE(dup2(STDERR_FILENO, hostsOwn) == hostsOwn);
  bench.replace("bcresolve-worker", "exec /bin/ls -m /proc/self/fd");
  CHECK_THAT(bench.workerError(60), mentions("'0, 1, 2, 3, 4") && !mentions(" 50"));
}

TEST_CASE("HIP on the mock failing, crashing or hanging at each call is reported with that call",
          "[slow]") {
  Bench bench;
  bench.options.hipLibrary = builtFile("test/faults/libfailing-hip.so");
  bench.environment["REAL_HIP"] = hipLibrary("5.2.3");
  for (const std::string call :
       {"hipRuntimeGetVersion", "hipGetDeviceCount", "hipGetDeviceProperties", "hipSetDevice",
        "hipModuleLoadData", "hipModuleGetFunction", "hipMalloc", "hipMemcpy", "hipModuleUnload",
        "hipModuleLaunchKernel", "hipDeviceSynchronize"}) {
    CAPTURE(call);
    bench.environment["HIP_FAULTY_CALL"] = call;
    bench.environment["HIP_FAULT"] = "fail";
    bench.options.timeout = 60;
    // This is how HIP says that there is no GPU, with an error that varies by release.
    const bool meansNoGpu = call == "hipGetDeviceCount";
    checkAdvice(bench.finding("gpu", meansNoGpu ? Status::Skipped : Status::Failed),
                call + " failed with hipErrorOutOfMemory", meansNoGpu ? "doctor" : "dmesg");
    bench.environment["HIP_FAULT"] = "crash";
    CHECK_THAT(bench.finding("gpu"), mentions("signal 6") && mentions("reached " + call));
    bench.environment["HIP_FAULT"] = "hang";
    // On a busy machine, a short limit may pass before the call is reached.
    std::string finding;
    for (unsigned limit = 1; limit < 200 && !StringRef(finding).contains("reached"); limit *= 4) {
      bench.options.timeout = 0.4 * limit;
      finding = bench.finding("gpu");
    }
    CHECK_THAT(finding, mentions("reached " + call));
    checkAdvice(finding, "did not finish within", "--timeout");
  }
}

TEST_CASE("only a refused code object is blamed on its version") {
  const Outcome verified = Scratch().bcresolve(
      {"verify", "--rocm-path", deviceLibraries("6.4.3"), "--hip-library",
       builtFile("test/faults/libfailing-hip.so")},
      onMock("gfx90a", {{"REAL_HIP", hipLibrary("5.2.3")}, {"HIP_FAULTY_CALL", "hipSetDevice"}}));
  checkAdvice(verified.out, "hipSetDevice failed", "dmesg");
}

TEST_CASE("a worker does not outlive a host that is killed", "[uninstrumented]") {
  const Scratch scratch;
  // The worker is stopped as soon as it has read its request, so that only a signal can end it.
  const std::string script = R"(
    "$0" compile "$1" -t gfx90a --rocm-path "$2" -o out & host=$!
    until grep -qs libLLVM /proc/"$worker"/maps && grep -qs '^SigCgt:.*[1-9a-f]' /proc/"$worker"/status
    do read -r worker </proc/$host/task/$host/children; kill -0 $host || exit 3; done
    kill -STOP "$worker"; kill -KILL $host; wait $host
    for _ in $(seq 100); do grep -qs '^State:.[TRS]' /proc/"$worker"/status || exit 0; sleep 0.1; done
    kill -KILL "$worker"; exit 4)";
  CHECK(run({"/bin/bash", "-c", script, builtCommand("bcresolve"), input("many-functions.ll"),
             deviceLibraries("5.2.3")},
            scratch.variables(), "", scratch.root())
            .status == 0);
  CHECK(entriesOf(scratch.root()).empty());
}

TEST_CASE("a child whose host has ended before it starts does nothing") {
  for (const char *program : {"bcresolve-worker", "bcresolve-launcher"}) {
    CHECK_THAT(run({childProgram(program)}, {}).err, mentions("internal program"));
    // Its lifeline is a pipe that has been closed. At the end of its socket it would exit with 0.
    const Outcome orphan =
        run({"/bin/bash", "-c", R"(exec 3</dev/null 4< <(:); wait $!; "$0"; echo $?)",
             childProgram(program)},
            {});
    CHECK(orphan.out == "1\n");
  }
}

} // namespace bcresolve::test
