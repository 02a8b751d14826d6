#include "worker/execute/hostcall.h"

#include "protocol/launch_layout.h"
#include "worker/execute/printf.h"

#include <llvm/Support/MathExtras.h>

#include <atomic>

namespace bcresolve::worker {
namespace {

using emulator::Fault;
using emulator::FaultKind;

/// No more waves than this run at once: 32 in a group, and a group on each of 256 cores.
constexpr uint64_t packetCount = 8192;
constexpr uint64_t arenaBytes = uint64_t{1} << 30;
/// ockl finds a block's slab by rounding its address down, and takes a page's start for no slab's.
constexpr uint64_t slabBytes = 2 << 20, pageBytes = 4096;

enum Service : uint32_t { Printf = 2, DeviceMemory = 3 };

Fault malformedHostcall() {
  return {FaultKind::Memory, "a call to the host is malformed, so its buffer was overwritten"};
}

} // namespace

/// The first six members are ockl's buffer_t. The stacks hold a packet's index below a counter.
struct Hostcalls::Shared {
  struct Header {
    uint64_t next, activeLanes;
    uint32_t service;
    std::atomic<uint32_t> isWaiting;
  };
  using Payload = std::array<Slot, 64>;

  Header *headersAt;
  Payload *payloadsAt;
  void *doorbellAt;
  uint64_t freeStack;
  std::atomic<uint64_t> readyStack;
  uint64_t indexMask;

  /// An amd_signal_t. With a mailbox, ringing it interrupts the host.
  struct alignas(64) {
    uint64_t kind, value, *mailboxAt, rest[5];
  } doorbell;
  uint64_t mailbox;
  std::array<Header, packetCount> headers;
  std::array<Payload, packetCount> payloads;
};

std::unique_ptr<Hostcalls> Hostcalls::create(std::string &output) {
  std::optional<emulator::Buffer> shared = emulator::Buffer::allocate(sizeof(Shared));
  return std::unique_ptr<Hostcalls>(shared ? new Hostcalls(std::move(*shared), output) : nullptr);
}

Hostcalls::Hostcalls(emulator::Buffer memory, std::string &output)
    : shared_(std::move(memory)), output_(output), arena_(emulator::Buffer::allocate(arenaBytes)) {
  Shared &buffer = shared();
  buffer.headersAt = buffer.headers.data();
  buffer.payloadsAt = buffer.payloads.data();
  buffer.doorbellAt = &buffer.doorbell;
  buffer.doorbell.mailboxAt = &buffer.mailbox;
  buffer.indexMask = packetCount - 1;
  // 0 ends a stack, so packet 0 is left out.
  for (uint64_t index = 1; index < packetCount; ++index)
    buffer.headers[index].next = std::exchange(buffer.freeStack, index);
}

Hostcalls::Shared &Hostcalls::shared() const {
  return *reinterpret_cast<Shared *>(shared_.data());
}

std::vector<emulator::Range> Hostcalls::ranges() const {
  std::vector<emulator::Range> all = {{address(), shared_.size(), true, "the hostcall buffer"}};
  if (arena_)
    all.push_back({arena_->address(), arena_->size(), true, "malloc's memory"});
  return all;
}

std::optional<Fault> Hostcalls::serve() {
  Shared &buffer = shared();
  for (uint64_t next = buffer.readyStack.exchange(0), count = 0; next != 0; ++count) {
    if (count == packetCount)
      return malformedHostcall();
    Shared::Header &header = buffer.headers[next % packetCount];
    Shared::Payload &payload = buffer.payloads[next % packetCount];
    next = header.next;
    if (header.service != Printf && header.service != DeviceMemory)
      return Fault{FaultKind::UnsupportedInstruction,
                   compose("it lacks hostcall service {0}", header.service)};
    for (uint64_t lanes = header.activeLanes; lanes != 0; lanes &= lanes - 1) {
      Slot &slot = payload[llvm::countr_zero(lanes)];
      if (header.service == Printf) {
        if (!print(slot))
          return malformedHostcall();
      } else if (slot[0] == 0) {
        slot[0] = allocate(slot[1]);
      } else if (!release(slot[0])) {
        return Fault{FaultKind::Memory,
                     compose("a free of {0:x}, which is not allocated", slot[0])};
      }
    }
    header.isWaiting = 0;
  }
  return std::nullopt;
}

/// A message comes in parts of up to seven words. The word before them has flags for the first and
/// the last part, the number of words from bit 5, and from bit 8 the name that we gave the message.
bool Hostcalls::print(Slot &slot) {
  constexpr uint64_t isFirst = 1, isLast = 2;
  uint64_t descriptor = slot[0];
  if (descriptor & isFirst) {
    descriptor = (descriptor & 0xff & ~isFirst) | ++messageCount_ << 8;
    messages_[messageCount_];
  }
  const auto message = messages_.find(descriptor >> 8);
  const size_t size = (descriptor >> 5 & 7) * sizeof(uint64_t);
  messageBytes_ += size;
  if (message == messages_.end() || messageBytes_ > LAUNCH_MAX_OUTPUT_BYTES)
    return false;
  message->second.append(reinterpret_cast<const char *>(&slot[1]), size);
  slot[0] = descriptor;
  if (descriptor & isLast) {
    const size_t before = output_.size();
    // The first word chooses between stdout and stderr.
    printMessage(StringRef(message->second).substr(sizeof(uint64_t)), output_);
    slot[0] = output_.size() - before;
    messageBytes_ -= message->second.size();
    messages_.erase(message);
  }
  return true;
}

uint64_t Hostcalls::allocate(uint64_t size) {
  if (!arena_ || size > arenaBytes)
    return 0;
  size = std::max<uint64_t>(size, 1);
  const auto after = [&](uint64_t end) {
    return llvm::alignTo(end, size >= slabBytes ? slabBytes : pageBytes);
  };
  const uint64_t limit = arena_->address() + arenaBytes;
  // After the last block while there is room, and only then in the first gap that fits.
  uint64_t start = after(blocks_.empty() ? arena_->address()
                                         : blocks_.rbegin()->first + blocks_.rbegin()->second);
  if (start + size > limit) {
    start = after(arena_->address());
    for (auto block = blocks_.begin(); block != blocks_.end() && start + size > block->first;
         ++block)
      start = after(block->first + block->second);
  }
  if (start + size > limit)
    return 0;
  blocks_[start] = size;
  return start;
}

bool Hostcalls::release(uint64_t address) {
  return blocks_.erase(address) > 0;
}

} // namespace bcresolve::worker
