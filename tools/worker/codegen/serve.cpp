#include "codegen/serve.h"

#include "codegen/compile.h"
#include "driver/worker_protocol.h"
#include "execute/execute.h"
#include "reply.h"

#include <array>
#include <fcntl.h>
#include <fstream>

namespace bcresolve::worker {
namespace {

void endWithHost() {
  if (fcntl(workerLifeline, F_SETOWN, getpid()) != 0 ||
      fcntl(workerLifeline, F_SETSIG, SIGKILL) != 0 || fcntl(workerLifeline, F_SETFL, O_ASYNC) != 0)
    fail("bcresolve-worker cannot tie its life to its host's");
  // The host may have ended already.
  if (pollfd lifeline = {workerLifeline, POLLIN, 0}; poll(&lifeline, 1, 0) > 0)
    _exit(1);
}

Records nextRequest() {
  static std::array<char, 65536> block;
  std::string bytes;
  while (true) {
    // A wait in read would also be woken when the host takes the reply.
    pollfd socket = {workerSocket, POLLIN, 0};
    poll(&socket, 1, -1);
    const ssize_t size = read(workerSocket, block.data(), block.size());
    if (size == 0 || (size < 0 && errno != EINTR))
      _exit(0);
    bytes.append(block.data(), std::max<ssize_t>(size, 0));
    if (std::optional<Records> request = Records::parse(bytes))
      return std::move(*request);
  }
}

/// False if the worker must not serve again.
bool answer(Compiler &compiler, const Records &request) {
  if (!request.first("dispatch"))
    return compiler.answer(request);
  execute(request);
  return true;
}

/// LLVM keeps what it has interned, and a large job leaves the heap large.
bool hasGrown() {
  constexpr uint64_t mostPrivateBytes = uint64_t{96} << 20;
  uint64_t size = 0, resident = 0, shared = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> shared;
  return (resident - shared) * static_cast<uint64_t>(getpagesize()) > mostPrivateBytes;
}

} // namespace

void serve() {
  endWithHost();
  Compiler compiler;
  while (true) {
    if (!answer(compiler, nextRequest()) || hasGrown())
      finish();
    reply("ready", "");
    reply("end", "");
    sendHeldRecords();
  }
}

} // namespace bcresolve::worker
