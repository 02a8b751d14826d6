// bcresolve-worker: the part of libbcresolve's work that can abort. See os/protocol.h.
#include "codegen/serve.h"
#include "diagnostics.h"
#include "host/run.h"
#include "module_input.h"
#include "reply.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fcntl.h>
#include <limits>

namespace bcresolve::worker {
namespace {

bool startedByLibrary() {
  return fcntl(CHILD_REPLY_FD, F_GETFD) >= 0 && fcntl(CHILD_FIRST_INPUT_FD, F_GETFD) >= 0;
}

std::unique_ptr<llvm::MemoryBuffer> readInput(int fd, const char *what) {
  constexpr uint64_t wholeFile = std::numeric_limits<uint64_t>::max();
  return orFail(llvm::errorOrToExpected(llvm::MemoryBuffer::getOpenFile(fd, what, wholeFile)),
                llvm::Twine("cannot read the ") + what);
}

[[noreturn]] void runOnce(llvm::ArrayRef<llvm::StringRef> arguments) {
  child_end_with_parent();
  llvm::LLVMContext context;
  replyWithDiagnostics(context);
  const auto module = readModule(readInput(CHILD_FIRST_INPUT_FD, "bitcode")->getBuffer(), context);
  run(*module, arguments, readInput(CHILD_FIRST_INPUT_FD + 1, "buffer")->getBuffer());
  finish();
}

} // namespace
} // namespace bcresolve::worker

int main(int argc, char **argv) {
  using namespace bcresolve::worker;
  if (argc < 1 || !startedByLibrary()) {
    llvm::errs() << "bcresolve-worker is an internal program of libbcresolve. Use bcresolve.\n";
    return 2;
  }
  replyOnFatalErrors();
  const std::vector<llvm::StringRef> words(argv + 1, argv + argc);
  if (words.size() == 1 && words[0] == "serve")
    serve();
  if (!words.empty() && words[0] == "run")
    runOnce(llvm::ArrayRef(words).drop_front());
  fail("bcresolve-worker does not know this request; it may belong to another libbcresolve");
}
