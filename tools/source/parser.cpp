#include "source/parser.h"

#include "protocol/child_messages.h"
#include "source/hip_header.h"

#include <llvm/Support/ErrorHandling.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace bcresolve::source {
namespace {

/// A fork's exit status once it has replied.
constexpr int hasReplied = 7;
constexpr rlim_t mostGiB = 4;

/// As fork, but the child ends with its parent, which the host may kill at any time.
pid_t forkDependant() {
  const pid_t parent = getpid(), child = fork();
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
    _exit(1);
  return child;
}

int statusOf(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    ;
  return status;
}

[[noreturn]] void replyAndEnd(const Outcome &outcome) {
  sendMessage(encode(outcome));
  _exit(hasReplied);
}

/// Returns in one fork after another. Each is made before its job comes, to save that time.
Input forkForJob() {
  while (const pid_t child = forkDependant()) {
    const int status = child < 0 ? 0 : statusOf(child);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != hasReplied)
      _exit(1);
  }
  Input file = decode<Input>(receiveMessage()).value_or(Input());
  static const std::string outOfMemory = encode(
      Outcome{Diagnostic{BCR_ERROR_OUT_OF_MEMORY,
                         compose("clang ran out of memory, of which it may use {0} GiB", mostGiB),
                         "look in the source for a macro or a template without end"}});
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    const uint64_t size = outOfMemory.size();
    child_send(&size, sizeof size);
    child_send(outOfMemory.data(), size);
    _exit(hasReplied);
  });
  llvm::install_out_of_memory_new_handler();
  return file;
}

[[noreturn]] void serve(const Prelude &prelude, const std::string &hipHeader,
                        ArrayRef<std::string> earlyDefines) {
  if (rlimit memory = {}; getrlimit(RLIMIT_DATA, &memory) == 0) {
    memory.rlim_cur = std::min(memory.rlim_cur, mostGiB << 30);
    setrlimit(RLIMIT_DATA, &memory);
  }
  Expected<std::string> text = hipHeader.empty() ? std::string() : readHipHeader(hipHeader);
  if (text)
    replyAndEnd(compileSource(prelude, *text, earlyDefines, forkForJob));
  forkForJob();
  replyAndEnd({takeDiagnostic(text.takeError()), /*isOfPrelude=*/true});
}

bool receiveAll(int socket, void *data, size_t size) {
  return recv(socket, data, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

} // namespace

Parser::Parser(const Prelude &prelude, const std::string &hipHeader,
               ArrayRef<std::string> earlyDefines) {
  std::array<int, 2> ends = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    return;
  const Descriptor theirs(ends[1]);
  socket_ = Descriptor(ends[0]);
  process_ = forkDependant();
  if (process_ != 0)
    return;
  dup2(theirs.get(), CHILD_SOCKET);
  serve(prelude, hipHeader, earlyDefines);
}

Parser::~Parser() {
  // Later parsers have copies of the descriptor, so closing it would tell this one nothing.
  shutdown(socket_.get(), SHUT_RDWR);
  if (process_ > 0)
    statusOf(process_);
}

std::optional<Outcome> Parser::compile(const Input &file) const {
  const std::string request = encode(encode(file));
  uint64_t size = 0;
  if (write_all(socket_.get(), request.data(), request.size()) != 0 ||
      !receiveAll(socket_.get(), &size, sizeof size))
    return std::nullopt;
  std::string reply(size, '\0');
  return receiveAll(socket_.get(), reply.data(), size) ? decode<Outcome>(reply) : std::nullopt;
}

} // namespace bcresolve::source
