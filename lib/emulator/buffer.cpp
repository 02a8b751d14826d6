#include "emulator/emulator.h"

#include <sys/mman.h>
#include <utility>

namespace bcresolve::emulator {
namespace {

/// Address space only, on each side.
constexpr uint64_t bufferGap = 16 << 20;

} // namespace

std::optional<Buffer> Buffer::allocate(uint64_t size) {
  if (size >> 46)
    return std::nullopt;
  void *mapping =
      mmap(nullptr, size + 2 * bufferGap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return std::nullopt;
  Buffer buffer(static_cast<char *>(mapping) + bufferGap, size);
  if (mprotect(buffer.start, size, PROT_READ | PROT_WRITE) != 0)
    return std::nullopt;
  return buffer;
}

Buffer::Buffer(Buffer &&other) noexcept
    : start(std::exchange(other.start, nullptr)), length(other.length) {}

Buffer &Buffer::operator=(Buffer &&other) noexcept {
  std::swap(start, other.start);
  std::swap(length, other.length);
  return *this;
}

Buffer::~Buffer() {
  if (start)
    munmap(start - bufferGap, length + 2 * bufferGap);
}

} // namespace bcresolve::emulator
