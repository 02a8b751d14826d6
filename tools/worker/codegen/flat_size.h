// How large a function would be with every call inlined.
#pragma once

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace bcresolve::worker {

/// In instructions. LLVM takes worse than linear time over one function, and past this that shows.
inline constexpr uint64_t inliningBudget = 10000;

/// Null unless `instruction` calls a function of the module directly.
llvm::Function *definedCallee(const llvm::Instruction &instruction);
/// The same, but null too if the call is to stay one.
llvm::Function *inlinedCallee(const llvm::Instruction &instruction);

/// A pointer argument would need the caller to have a stack.
bool takesOnlyValues(const llvm::Function &function);

class FlatSizes {
public:
  static constexpr uint64_t endless = uint64_t{1} << 32;

  enum class Libraries { Inlined, AsCalls };
  explicit FlatSizes(Libraries libraries = Libraries::Inlined) : libraries_(libraries) {}

  /// `endless` for one that is recursive.
  uint64_t of(const llvm::Function &function, unsigned depth = 0);

private:
  const Libraries libraries_;
  llvm::DenseMap<const llvm::Function *, uint64_t> known_;
};

} // namespace bcresolve::worker
