#include "program.h"

#include "commands.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace bcresolve::cli {
namespace {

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
      // These become write errors, which get a message and leave no half-written file.
      std::signal(SIGPIPE, SIG_IGN);
      std::signal(SIGXFSZ, SIG_IGN);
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
