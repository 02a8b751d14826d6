// What the memory instructions share: the sizes in their names, checked addresses, and atomics.
#pragma once

#include "emulator/wave.h"

#include <llvm/ADT/ArrayRef.h>

namespace bcresolve::emulator {

/// An instruction's name, split at the underscores.
using NameParts = llvm::SmallVector<llvm::StringRef, 6>;
NameParts partsOf(llvm::StringRef name);

/// How a load or a store moves bytes between memory and a lane's registers.
struct Transfer {
  /// From the words after "load" or "store", such as "dwordx2" or "d16", "hi", "u8".
  static std::optional<Transfer> named(llvm::ArrayRef<llvm::StringRef> words);

  void load(Wave &wave, unsigned index, unsigned lane, const char *from) const;
  void store(const Wave &wave, unsigned index, unsigned lane, char *to) const;

  unsigned bytes = 0;
  bool isSigned = false;
  Half half = Half::Both;
};

struct Atomic {
  /// From the words after "atomic" or "ds", without "rtn".
  static std::optional<Atomic> named(llvm::ArrayRef<llvm::StringRef> words);

  /// Gives what was there. Other threads may be at the same place.
  uint64_t apply(char *place, uint64_t data, uint64_t second) const;

  unsigned bytes = 4;
  /// For a compare-and-swap, `second` is what is expected.
  uint64_t (*combine)(uint64_t old, uint64_t data, uint64_t second) = nullptr;
  bool takesSecond = false;
};

enum class Use { Load, Store, Update };

/// Each gives null after it has made the wave fail.
char *globalAt(Wave &wave, unsigned lane, uint64_t address, unsigned bytes, Use use);
char *ldsAt(Wave &wave, unsigned lane, uint32_t offset, unsigned bytes, Use use);
char *scratchAt(Wave &wave, unsigned lane, uint32_t offset, unsigned bytes, Use use);

} // namespace bcresolve::emulator
