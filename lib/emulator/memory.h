// The ranges of this process that a kernel may reach.
#pragma once

#include "emulator/emulator.h"

namespace bcresolve::emulator {

inline char *pointerTo(uint64_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a kernel's addresses are numbers.
  return reinterpret_cast<char *>(address);
}

inline bool holds(const Range &range, uint64_t address, uint64_t size) {
  return address - range.address < range.size && size <= range.size - (address - range.address);
}

class Memory {
public:
  explicit Memory(std::vector<Range> given);

  /// Does nothing if a range has it already.
  void add(Range range);

  /// Null unless one range holds all of it.
  const Range *find(uint64_t address, uint64_t size) const;

  /// Where a bad access is, such as "4 bytes past the end of argument 2".
  std::string describe(uint64_t address, uint64_t size) const;

private:
  /// The first that starts after `address`.
  std::vector<Range>::const_iterator after(uint64_t address) const;

  /// By address.
  std::vector<Range> ranges;
};

} // namespace bcresolve::emulator
