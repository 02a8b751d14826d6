#include "emulator/memory.h"

#include <algorithm>

namespace bcresolve::emulator {

Memory::Memory(std::vector<Range> given) : ranges(std::move(given)) {
  std::sort(ranges.begin(), ranges.end(), [](const Range &a, const Range &b) {
    return std::pair(a.address, a.size) < std::pair(b.address, b.size);
  });
}

std::vector<Range>::const_iterator Memory::after(uint64_t address) const {
  return std::partition_point(ranges.begin(), ranges.end(),
                              [&](const Range &range) { return range.address <= address; });
}

void Memory::add(Range range) {
  if (!find(range.address, range.size)) {
    const auto place = after(range.address);
    ranges.insert(place, std::move(range));
  }
}

const Range *Memory::find(uint64_t address, uint64_t size) const {
  const auto next = after(address);
  return next != ranges.begin() && holds(next[-1], address, size) ? &next[-1] : nullptr;
}

std::string Memory::describe(uint64_t address, uint64_t size) const {
  constexpr uint64_t near = 8 << 20;
  const auto nameOf = [](const Range &range) {
    return (range.name.empty() ? "a buffer" : range.name) + " (" + std::to_string(range.size) +
           " bytes)";
  };
  const auto next = after(address);
  if (next != ranges.begin()) {
    const Range &range = next[-1];
    const uint64_t end = range.address + range.size;
    if (holds(range, address, size))
      return "in " + nameOf(range) + ", which is read-only";
    if (address < end)
      return "across the end of " + nameOf(range);
    if (address - end < near)
      return std::to_string(address - end) + " bytes past the end of " + nameOf(range);
  }
  if (next != ranges.end() && next->address - address < near)
    return std::to_string(next->address - address) + " bytes before " + nameOf(*next);
  return "outside every buffer";
}

} // namespace bcresolve::emulator
