#include "protocol/source_messages.h"

#include "resolver/fingerprint.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {

std::array<unsigned, 3> hipVersionOf(StringRef realPath) {
  StringRef text = realPath.rsplit(".so.").second;
  std::array<unsigned, 3> version = {};
  for (unsigned &part : version) {
    part = parseUnsigned(text.take_while(llvm::isDigit)).value_or(0);
    text = text.split('.').second;
  }
  return version;
}

std::string describeFile(const llvm::MemoryBuffer *contents) {
  return contents ? Digest().add(contents->getBuffer()).finish() : "";
}

} // namespace bcresolve
