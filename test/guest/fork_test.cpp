// The library as a guest in a process that forks, or that loads and unloads it.
#include "client.h"

#include <bcresolve/llvm.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace bcresolve::test;

namespace {

constexpr int forkCount = 200;

/// More than the cache of libraries holds, so that the linking thread keeps taking its locks.
const Words targets = {"gfx900",  "gfx906",  "gfx908",  "gfx90a",  "gfx942",  "gfx1010",
                       "gfx1030", "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201"};

using Work = std::function<bool(const std::string &target, int number)>;

/// Forks while another thread does `inThread`, and gives the number of children that did `inChild`.
/// It stops at the first that fails or hangs.
int forkUnder(const Work &inThread, const Work &inChild) {
  std::atomic<bool> isOver = false;
  std::atomic<int> turn = 0;
  std::atomic<bool> hasFailed = false;
  std::thread thread([&] {
    for (; !isOver; ++turn)
      if (!inThread(targets[turn % targets.size()], turn))
        hasFailed = true;
  });
  int done = 0;
  for (; done < forkCount; ++done) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      // The target that the thread is at, since it is those libraries that would be locked.
      _exit(inChild(targets[turn % targets.size()], done) ? 0 : 1);
    }
    if (int status = 1; waitpid(child, &status, 0) != child || status != 0)
      break;
  }
  isOver = true;
  thread.join();
  CHECK(!hasFailed);
  CHECK(turn > 0);
  return done;
}

} // namespace

TEST_CASE("children forked under a linking thread link with the C++ API", "[slow]") {
  const Scratch scratch;
  setenv("HIP_DEVICE_LIB_PATH", deviceLibraries("6.4.3").c_str(), 1);
  const std::string source = readFile(input("exp.ll"));
  const bcresolve::DeviceLibraryLinker linker;
  const Work link = [&](const std::string &target, int number) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const auto module = llvm::parseAssemblyString(source, problem, context);
    // Each run of targets takes one of the two ways in.
    return !llvm::errorToBool(number / targets.size() % 2 == 0
                                  ? bcresolve::linkDeviceLibraries(*module, target)
                                  : linker.link(*module, target).takeError());
  };
  CHECK(forkUnder(link, link) == forkCount);
}

TEST_CASE("children forked under a working thread link and compile with the C API", "[slow]") {
  Client client;
  must(bcr_module_from_file(input("exp.ll").c_str(), client.module.out()));
  const Work work = [&](const std::string &target, int number) {
    Output output;
    return codeOf(number % 20 == 1
                      ? bcr_compile(client.resolver, target.c_str(), client.module, 1, output.out())
                      : bcr_link(client.resolver, target.c_str(), client.module,
                                 BCR_PRODUCT_BITCODE, output.out())) == BCR_OK &&
           bcr_report_json(bcr_plan_report(bcr_output_plan(output)));
  };
  CHECK(forkUnder(work, work) == forkCount);
}

TEST_CASE("loading, using and unloading the library leaves nothing behind") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  // Without its caches, malloc counts exactly what has not been freed.
  const Outcome outcome = run(
      {builtFile("test/guest/load-and-unload"), LIBRARY_FILE, input("exp.ll")},
      scratch.variables({{"GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"}}));
  REQUIRE(outcome.status == 0);
  CHECK(outcome.lines().at(1) == outcome.lines().at(0));
}

TEST_CASE("an error's message cannot steer the host's terminal") {
  Client client;
  const std::string path = client.scratch.write("a\033[2J\n.ll", "not IR");
  must(bcr_module_from_file(path.c_str(), client.module.out()));
  Plan plan;
  bcr_error *error = bcr_resolve(client.resolver, "gfx90a", client.module, plan.out());
  CHECK_THAT(text(bcr_error_message(error)), mentions("a\\x1b[2J\\n.ll"));
  CHECK(codeOf(error) == BCR_ERROR_INVALID_MODULE);
}

TEST_CASE("a relative path keeps its meaning when the host changes directory") {
  Client client;
  std::filesystem::current_path(client.scratch.path("opt"));
  must(bcr_options_set_device_lib_path(client.options, "rocm-6.4.3/amdgcn/bitcode"));
  must(bcr_resolver_create(client.options, client.resolver.out()));
  std::filesystem::current_path("/");
  Plan plan;
  must(bcr_resolve(client.resolver, "gfx90a", nullptr, plan.out()));
  CHECK(text(bcr_plan_directory(plan)) == client.folder);
}
