#include "protocol/source_messages.h"

#include "resolver/fingerprint.h"

namespace bcresolve {

std::string describeFile(const llvm::MemoryBuffer *contents) {
  return contents ? Digest().add(contents->getBuffer()).finish() : "";
}

} // namespace bcresolve
