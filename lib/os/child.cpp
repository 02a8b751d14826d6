#include "os/child.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <set>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace bcresolve {
namespace {

constexpr uint64_t maxPrintedBytes = uint64_t{256} << 20;

std::vector<char *> pointersTo(std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string &text : strings)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// A signal for the whole process group, such as Ctrl-C's or a hang-up, reaches the child too.
/// Whether it ends the work is for the host to decide, and the child ends with its host.
sigset_t signalsLeftToHost() {
  sigset_t signals;
  sigemptyset(&signals);
  for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM,
                     SIGPROF, SIGIO, SIGPWR, SIGPIPE})
    sigaddset(&signals, signal);
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal)
    sigaddset(&signals, signal);
  return signals;
}

void addCloseFrom(posix_spawn_file_actions_t &actions, int first) {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
  posix_spawn_file_actions_addclosefrom_np(&actions, first);
#else
  std::set<int> numbers;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry("/proc/self/fd", error, false), end;
       !error && entry != end; entry.increment(error))
    if (const auto number = parseUnsigned(fileName(entry->path())))
      numbers.insert(static_cast<int>(*number));
  // And those that the host's other threads would get next: the lowest that are free. Closing one
  // that is not open is no error.
  constexpr size_t spare = 1024;
  const size_t count = numbers.size() + spare;
  for (int number = first; numbers.size() < count; ++number)
    numbers.insert(number);
  for (int number : llvm::make_range(numbers.lower_bound(first), numbers.end()))
    posix_spawn_file_actions_addclose(&actions, number);
#endif
}

/// Returns 0 or an errno value.
int spawn(const std::string &program, const Environment &environment, ArrayRef<int> descriptors,
          pid_t &child) {
  std::vector<std::string> variables;
  for (const auto &[name, value] : environment)
    variables.push_back(compose("{0}={1}", name, value));
  const std::array<char *, 2> argv = {const_cast<char *>(program.c_str()), nullptr};
  const std::vector<char *> envp = pointersTo(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t number = 0; number < descriptors.size(); ++number)
    posix_spawn_file_actions_adddup2(&actions, descriptors[number], static_cast<int>(number));
  // The host's other descriptors: a child that held one of its pipes open could stall it.
  addCloseFrom(actions, static_cast<int>(descriptors.size()));
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals = signalsLeftToHost();
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string describeEnd(std::optional<int> status) {
  if (status && WIFSIGNALED(*status))
    return compose("was ended by signal {0} ({1})", WTERMSIG(*status),
                   strsignal(WTERMSIG(*status)));
  if (status && WEXITSTATUS(*status) != 0)
    return compose("ended with status {0}", WEXITSTATUS(*status));
  return "ended without a proper reply";
}

// Not by seeking, which would move the child's own position.
uint64_t sizeOf(const Descriptor &file) {
  struct stat status = {};
  return fstat(file.get(), &status) == 0 ? status.st_size : 0;
}

} // namespace

Descriptor withSafeNumber(const Descriptor &descriptor) {
  constexpr int lowestSafeNumber = 16;
  return Descriptor(descriptor.isOpen() ? fcntl(descriptor.get(), F_DUPFD_CLOEXEC, lowestSafeNumber)
                                        : -1);
}

std::string readEnd(const Descriptor &file, uint64_t limit) {
  const uint64_t whole = sizeOf(file);
  std::string contents(std::min(whole, limit), '\0');
  const ssize_t got = pread(file.get(), contents.data(), contents.size(),
                            static_cast<off_t>(whole - contents.size()));
  contents.resize(std::max<ssize_t>(got, 0));
  return contents;
}

Error cannotPrepare(const Activity &activity) {
  return fail(
      BCR_ERROR_CHILD_PROCESS,
      compose("cannot prepare {0}: {1}", activity.name, std::generic_category().message(errno)),
      shortageAdvice);
}

Expected<std::unique_ptr<Child>> Child::start(const ChildPrograms &programs, StringRef program,
                                              ArrayRef<int> descriptors, const Activity &activity) {
  std::unique_ptr<Child> child(new Child);
  child->program_ = joinPath(programs.folder, program);
  Descriptor in;
  std::vector<int> numbers;
  for (Descriptor *standard : {&in, &child->out_, &child->err_}) {
    // Files in memory, unlike pipes, can neither fill up nor raise SIGPIPE.
    *standard = withSafeNumber(Descriptor(memfd_create("bcresolve", MFD_CLOEXEC)));
    if (!standard->isOpen())
      return cannotPrepare(activity);
    numbers.push_back(standard->get());
  }
  llvm::append_range(numbers, descriptors);

  pid_t id = 0;
  if (const int error = spawn(child->program_, programs.environment, numbers, id))
    return fail(
        BCR_ERROR_CHILD_PROCESS,
        compose("cannot start {0}: {1}", child->program_, std::generic_category().message(error)),
        error == EAGAIN || isShortage({error, std::generic_category()})
            ? shortageAdvice
            : "reinstall libbcresolve; if you move it, keep its lib and libexec folders together");
  child->id_ = id;
  // SYS_pidfd_open, which headers from before Linux 5.3 lack. It is the same on every architecture.
  constexpr long pidfdOpen = 434;
  child->process_ = withSafeNumber(Descriptor(static_cast<int>(syscall(pidfdOpen, id, 0))));
  return child;
}

bool Child::endsWithin(Seconds limit) {
  const Clock::time_point start = Clock::now();
  while (id_ != 0) {
    int status = 0;
    const pid_t ended = waitpid(id_, &status, WNOHANG);
    if (ended == id_)
      status_ = status;
    if (ended == id_ || (ended < 0 && errno != EINTR))
      break;
    if (Clock::now() - start >= limit)
      return false;
    pollfd watch = {process_.get(), POLLIN, 0};
    poll(&watch, 1, process_.isOpen() ? 50 : 2);
  }
  id_ = 0;
  return true;
}

void Child::stop() {
  // If the host has reaped it, the number may already be another process's.
  if (endsWithin(Seconds(0)))
    return;
  kill(id_, SIGKILL);
  // A process that is stuck in the GPU driver may never die, and must not hold up the host.
  endsWithin(Seconds(5));
  id_ = 0;
}

bool Child::hasPrintedTooMuch() const {
  return sizeOf(out_) + sizeOf(err_) > maxPrintedBytes;
}

Error Child::failure(Fault fault, const Activity &activity) {
  stop();
  const std::string limit = compose("{0:f3}", activity.timeLimit.count());
  const std::string what = fault == Fault::Flood ? "wrote without end, and was stopped"
                           : fault == Fault::OutOfTime
                               ? compose("did not finish within {0} s, and was stopped",
                                         StringRef(limit).rtrim('0').rtrim('.'))
                               : describeEnd(status_);
  Diagnostic error{
      BCR_ERROR_CHILD_PROCESS, activity.name + " " + what, activity.fix, {{"program", program_}}};
  constexpr uint64_t shownBytes = 600;
  constexpr size_t shownLines = 12;
  const std::string output = readEnd(out_, shownBytes) + "\n" + readEnd(err_, shownBytes);
  const std::vector<StringRef> lines = textLines(output);
  for (StringRef line : ArrayRef<StringRef>(lines).take_back(shownLines))
    error.notes.push_back({"printed", quote(line)});
  return fail(std::move(error));
}

} // namespace bcresolve
