// bcresolve-worker: the part of libbcresolve's work that can abort. See os/protocol.h.
#include "codegen/serve.h"
#include "diagnostics.h"
#include "reply.h"

#include <fcntl.h>

int main(int argc, char **argv) {
  using namespace bcresolve::worker;
  if (fcntl(CHILD_REPLY_FD, F_GETFD) < 0 || fcntl(CHILD_FIRST_INPUT_FD, F_GETFD) < 0) {
    llvm::errs() << "bcresolve-worker is an internal program of libbcresolve. Use bcresolve.\n";
    return 2;
  }
  replyOnFatalErrors();
  if (argc == 2 && llvm::StringRef(argv[1]) == "serve")
    serve();
  fail("bcresolve-worker does not know this request; it may belong to another libbcresolve");
}
