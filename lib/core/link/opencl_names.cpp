#include "link/opencl_names.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

std::string shortSpelling(StringRef name) {
  llvm::SmallVector<StringRef> parts;
  name.split(parts, "U3AS0");
  return llvm::join(parts, "");
}

} // namespace

std::optional<std::string> otherSpelling(StringRef name, ArrayRef<std::string> exports) {
  const std::string wanted = shortSpelling(name);
  const StringRef beforeAnyPointer = name.split('P').first;
  for (const std::string &other : exports)
    if (startsWith(other, beforeAnyPointer) && shortSpelling(other) == wanted)
      return other;
  return std::nullopt;
}

} // namespace bcresolve
