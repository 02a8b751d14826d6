// Whether two inputs mean the same by a name. llvm::Linker would join them without a word, and the
// call or the load would be undefined.
#pragma once

#include <optional>
#include <string>

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace bcresolve {

/// Each side in words.
struct TypeClash {
  std::string use;
  std::string definition;
};

std::optional<TypeClash> findTypeClash(const llvm::GlobalValue &use,
                                       const llvm::GlobalValue &definition);

} // namespace bcresolve
