// bcresolve-worker: all of libbcresolve's work on users' modules, which can crash or hang LLVM.
// protocol/messages.h has its requests.
#include "worker/codegen/disassemble.h"
#include "worker/codegen/generate.h"
#include "worker/codegen/join.h"
#include "worker/diagnostics.h"
#include "worker/execute/execute.h"
#include "worker/link/link.h"
#include "worker/reply.h"

#include <fstream>
#include <sys/resource.h>

namespace bcresolve::worker {
namespace {

[[noreturn]] void refuseRequest() {
  endWith(otherBuildError("bcresolve-worker"));
}

Setup receiveSetup() {
  std::optional<Setup> setup = decode<Setup>(receiveMessage());
  if (!setup || setup->version != BCRESOLVE_VERSION ||
      setup->options.size() != optionTable().size())
    refuseRequest();
  for (const auto &[row, text] : llvm::zip(optionTable(), setup->options))
    if (!text.empty() && llvm::errorToBool(setOption(hostOptions(), row, StringRef(text))))
      refuseRequest();
  hostOptions().builtInRoot = setup->builtInRoot;
  return std::move(*setup);
}

/// LLVM keeps what it has interned, and a large job leaves the heap large.
bool hasGrown() {
  constexpr uint64_t mostPrivateBytes = uint64_t{160} << 20;
  uint64_t size = 0, resident = 0, shared = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> shared;
  return (resident - shared) * static_cast<uint64_t>(getpagesize()) > mostPrivateBytes;
}

/// LLVM recurses along a chain of values, and the usual 8 MiB end at about 3,000 of them. Linux
/// leaves room for 128.
void enlargeStack() {
  constexpr rlim_t wantedBytes = rlim_t{120} << 20;
  if (rlimit stack = {}; getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < wantedBytes) {
    stack.rlim_cur = std::min(wantedBytes, stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
  }
}

/// What is kept warm from one request to the next.
class Worker {
public:
  explicit Worker(ProcessPlace place)
      : engine_(System(environmentWithoutLog(), hostOptions().sysroot, std::move(place)),
                hostOptions(), hostOptions()) {}

  template <size_t Kind = 0> void answer(Decoder &decoder, size_t kind) {
    if constexpr (Kind < std::variant_size_v<WorkerRequest>) {
      if (kind != Kind)
        return answer<Kind + 1>(decoder, kind);
      const auto request = decoder.takeOne<std::variant_alternative_t<Kind, WorkerRequest>>();
      if (decoder.isExact())
        return reply(resultOf(request));
    }
    refuseRequest();
  }

private:
  /// It is the host that has a stderr.
  static Environment environmentWithoutLog() {
    Environment environment = processEnvironment();
    environment.erase("BCRESOLVE_DEBUG");
    return environment;
  }

  auto resultOf(const LinkRequest &request) { return link(engine_, request); }
  auto resultOf(const FunctionRequest &request) { return compileFunction(request, backEnds_); }
  auto resultOf(const GenerateRequest &request) { return generate(request, backEnds_); }
  auto resultOf(const JoinRequest &request) { return join(request); }
  auto resultOf(const DisassembleRequest &request) { return disassemble(request); }
  auto resultOf(const ExecuteRequest &request) { return Expected<Executed>(execute(request)); }

  template <typename Result> static void reply(Expected<Result> result) {
    if (!result)
      report().error = takeDiagnostic(result.takeError());
    const bool stays = !hasGrown();
    sendReply(stays ? CHILD_STAYS : CHILD_ENDS,
              report().error ? encode(false) : encode(true, *result));
    if (!stays)
      _exit(0);
  }

  const Engine engine_;
  BackEnds backEnds_;
};

[[noreturn]] void serve() {
  Setup setup = receiveSetup();
  const FrontEndScope frontEnd(setup.frontEnd);
  Worker worker(std::move(setup.place));
  while (true) {
    const std::string request = receiveMessage();
    Decoder decoder(request);
    worker.answer(decoder, decoder.takeOne<size_t>());
  }
}

} // namespace
} // namespace bcresolve::worker

int main() {
  if (!child_end_with_host()) {
    llvm::errs() << "bcresolve-worker is an internal program of libbcresolve. Use bcresolve.\n";
    return 2;
  }
  bcresolve::worker::enlargeStack();
  bcresolve::worker::replyOnFatalErrors();
  bcresolve::worker::serve();
}
