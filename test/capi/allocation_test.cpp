// Memory runs out at one allocation after another. A program of its own, since it replaces `new`.
#include "client.h"

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>

using namespace bcresolve::test;

namespace {

/// The allocation that fails, counting down; negative for none.
long allocationsLeft = -1;

} // namespace

void *operator new(size_t size) {
  const bool fails = allocationsLeft == 0;
  if (allocationsLeft >= 0)
    --allocationsLeft;
  if (void *memory = fails ? nullptr : std::malloc(size))
    return memory;
  throw std::bad_alloc();
}

void operator delete(void *memory) noexcept {
  std::free(memory);
}

void operator delete(void *memory, size_t /*size*/) noexcept {
  std::free(memory);
}

TEST_CASE("a call that runs out of memory gives an error, and its resolver still works") {
  Client client;
  const auto link = [&](Output &output) {
    return codeOf(
        bcr_link(client.resolver, "gfx90a", client.module, BCR_PRODUCT_IR_TEXT, output.out()));
  };
  Output expected, output;
  REQUIRE(link(expected) == BCR_OK);
  long failing = 0;
  for (;; failing += 1 + failing / 15) {
    CAPTURE(failing);
    must(bcr_resolver_create(client.options, client.resolver.out()));
    allocationsLeft = failing;
    const bcr_error_code code = link(output);
    if (std::exchange(allocationsLeft, -1) >= 0)
      break;
    REQUIRE((code == BCR_ERROR_OUT_OF_MEMORY || code == BCR_OK));
    REQUIRE(link(output) == BCR_OK);
    REQUIRE((bytesOf(output) == bytesOf(expected)));
  }
  CHECK(failing > 300);
}

TEST_CASE("a call that meets the limit on address space gives an error") {
  Client client;
  must(bcr_module_from_file(input("many-functions.ll").c_str(), client.module.out()));
  std::map<int, int> endings;
  for (rlim_t spare = 0; spare < 400'000'000; spare += 16'384 + spare / 8) {
    const pid_t child = fork();
    if (child == 0) {
      for (int signal : {SIGSEGV, SIGABRT})
        std::signal(signal, SIG_DFL);
      const rlim_t most = std::stoul(readFile("/proc/self/statm")) * getpagesize() + spare;
      const rlimit limit = {most, most};
      setrlimit(RLIMIT_AS, &limit);
      Output output;
      _exit(codeOf(
          bcr_link(client.resolver, "gfx90a", client.module, BCR_PRODUCT_BITCODE, output.out())));
    }
    int status = 0;
    waitpid(child, &status, 0);
    ++endings[WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)];
  }
  // The worker inherits the limit, and under the lowest cannot even be loaded.
  CHECK(endings.erase(BCR_ERROR_OUT_OF_MEMORY) + endings.erase(BCR_ERROR_CHILD_PROCESS) > 0);
  CHECK(endings.erase(BCR_OK) == 1);
  for (const auto &[ending, count] : endings)
    FAIL_CHECK(count << " calls ended with " << ending);
}
