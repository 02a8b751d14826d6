#include "reply.h"

#include "os/records.h"

namespace bcresolve::worker {
namespace {

std::string heldRecords;

} // namespace

void reply(const char *name, llvm::StringRef bytes) {
  // In one step, so that running out of memory leaves no half record.
  heldRecords += Records::frame(name, bytes);
}

void sendHeldRecords() {
  if (write_all(CHILD_REPLY_FD, heldRecords.data(), heldRecords.size()) != 0)
    _exit(1);
  heldRecords.clear();
}

} // namespace bcresolve::worker
