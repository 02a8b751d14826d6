// The library in a process that is hard to live in. Whatever happens, the process must go on.
#include "client.h"
#include "leftovers.h"

#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/resource.h>
#include <thread>

using namespace bcresolve::test;

namespace {

/// The bytes, or else the error's text.
std::string linkText(const Client &client) {
  Output output;
  bcr_error *error =
      bcr_link(client.resolver, "gfx90a", client.module, BCR_PRODUCT_IR_TEXT, output.out());
  std::string result = error ? bcr_error_text(error) : bytesOf(output);
  bcr_error_destroy(error);
  return result;
}

std::string compile(const Client &client) {
  Output output;
  bcr_error *error = bcr_compile(client.resolver, "gfx90a", client.module, 0, output.out());
  std::string result = error ? bcr_error_text(error) : bytesOf(output);
  bcr_error_destroy(error);
  return result;
}

template <typename Action> auto withLimit(int resource, rlim_t value, Action action) {
  rlimit usual = {};
  getrlimit(resource, &usual);
  const rlimit lowered = {value, usual.rlim_max};
  setrlimit(resource, &lowered);
  auto result = action();
  setrlimit(resource, &usual);
  return result;
}

} // namespace

TEST_CASE("a host may ignore SIGCHLD and close its standard descriptors") {
  Client client;
  // With a new resolver each time, so that a worker starts and ends.
  const auto compileOnce = [&] {
    must(bcr_resolver_create(client.options, client.resolver.out()));
    std::string code = compile(client);
    client.resolver.out();
    return code;
  };
  const std::string usual = compileOnce();
  REQUIRE(usual.substr(1, 3) == "ELF");
  const std::array<int, 3> saved = {dup(0), dup(1), dup(2)};
  const Leftovers leftovers;
  std::signal(SIGCHLD, SIG_IGN);
  for (int stream = 0; stream < 3; ++stream)
    close(stream);
  const std::string odd = compileOnce();
  int stillClosed = 0;
  for (int stream = 0; stream < 3; ++stream) {
    stillClosed += fcntl(stream, F_GETFD) < 0;
    dup2(saved[stream], stream);
  }
  CHECK((odd == usual));
  CHECK(stillClosed == 3);
  leftovers.checkNone();
}

TEST_CASE("a closed pipe or a limit on files gives an error, and no signal") {
  const Client client;
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  Output output;
  const Leftovers leftovers;
  must(bcr_link(Client().resolver, "gfx90a", client.module, BCR_PRODUCT_IR_TEXT, output.out()));
  const std::string file = client.scratch.path("out");
  CHECK(withLimit(RLIMIT_FSIZE, 100,
                  [&] { return codeOf(bcr_output_write(output, file.c_str())); }) == BCR_ERROR_IO);
  CHECK(entriesOf(client.scratch.root()) == std::set<std::string>{"opt"});
  // A worker has the limits that its host had when it started.
  const auto compileWithin = [](int resource, rlim_t most) {
    const Client fresh;
    return withLimit(resource, most, [&] { return compile(fresh); });
  };
  checkAdvice(compileWithin(RLIMIT_FSIZE, 100), "too large", "ulimit");
  checkAdvice(compileWithin(RLIMIT_NOFILE, 18), "open files", "ulimit");
  leftovers.checkNone();

  const Client logging(Variables{{"BCRESOLVE_DEBUG", "1"}});
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  close(ends[0]);
  const int saved = dup(STDERR_FILENO);
  dup2(ends[1], STDERR_FILENO);
  const std::string linked = linkText(logging);
  dup2(saved, STDERR_FILENO);
  CHECK((linked == bytesOf(output)));
}

TEST_CASE("a host without descriptors is told so, and its install is not blamed") {
  const Client client;
  checkAdvice(withLimit(RLIMIT_NOFILE, 0, [&] { return linkText(client); }), "open files",
              "ulimit");
  CHECK_THAT(linkText(client), mentions("define internal"));
}

TEST_CASE("a thread that is cancelled inside a call finishes the call") {
  const Client client;
  Output output;
  bcr_error *error = nullptr;
  std::thread([&] {
    pthread_cancel(pthread_self());
    error = bcr_compile(client.resolver, "gfx90a", client.module, 0, output.out());
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  }).join();
  must(error);
  CHECK(bytesOf(output).substr(1, 3) == "ELF");
}

TEST_CASE("a library that is rewritten during links gives the right result, or is named") {
  const Client client;
  const std::string expected = linkText(client);
  const std::string path = client.folder + GENERATE("/ocml.bc", "/ockl.bc");
  const std::string bytes = readFile(path);
  std::atomic<bool> isDone = false;
  // As cp does it: the file is emptied, and then grows.
  std::thread installer([&] {
    for (unsigned round = 0; !isDone; ++round) {
      std::ofstream(path, std::ios::binary)
          << bytes.substr(0, 70'000) << std::flush << bytes.substr(70'000);
      std::this_thread::sleep_for(std::chrono::microseconds(round % 50 * round % 7000));
    }
  });
  Words unexplained;
  for (int round = 0; round < 100; ++round)
    if (const std::string result = linkText(client);
        result != expected && result.rfind("cannot use " + path, 0) != 0)
      unexplained.push_back(result.substr(0, 300));
  isDone = true;
  installer.join();
  CHECK(unexplained.empty());
  CHECK((linkText(client) == expected));
}
