#include "program.h"

#include "commands.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace bcresolve::cli {
namespace {

void reportCrash(int) {
  constexpr std::string_view message =
      "bcresolve: error: crashed, most likely on damaged bitcode, which LLVM's reader does not "
      "always survive\n"
      "  fix:      make the module again, and reinstall the device libraries; if both are sound,\n"
      "            report this to the libbcresolve project\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

/// The library may not handle signals, but a program may.
void handleSignals() {
  // These become write errors, which get a message and leave no half-written file.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  static std::array<char, 65536> stackMemory;
  const stack_t stack = {stackMemory.data(), 0, stackMemory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = reportCrash;
  action.sa_flags = SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE})
    sigaction(signal, &action, nullptr);
}

/// Otherwise the next file opened would take a closed stream's number, and get its messages.
void reserveStandardDescriptors() {
  for (int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
}

} // namespace

int runProgram(Program program, int argc, const char *const *argv) noexcept {
  try {
    Arguments arguments;
    const auto outcome = parseArguments(program, argc, argv, arguments);
    // The program that `run` starts must inherit signals and descriptors as they were given.
    if (arguments.programToRun.empty()) {
      handleSignals();
      reserveStandardDescriptors();
    }
    Console console(arguments);
    if (const auto *information = std::get_if<Information>(&outcome)) {
      arguments.json = false;
      console.print(information->text);
    } else if (const auto *error = std::get_if<UsageError>(&outcome)) {
      console.failUsage(*error);
    } else {
      runCommand(arguments, console);
    }
    return console.finish();
  } catch (const std::exception &exception) {
    std::fprintf(stderr, "bcresolve: error: %s\n", exception.what());
    return 1;
  }
}

} // namespace bcresolve::cli
