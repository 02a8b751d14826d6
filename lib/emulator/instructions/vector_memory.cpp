// Loads, stores and atomics with an address for each lane: flat, global, scratch and buffer.
#include "emulator/instructions/access.h"
#include "emulator/instructions/families.h"

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;

enum class Space { Flat, Global, Scratch, Buffer };

/// The four words that describe a buffer.
struct BufferResource {
  BufferResource(const Wave &wave, unsigned index)
      : base(wave.pair(index) & 0xFFFFFFFFFFFF), stride(bitsOf(wave.s[index + 1], 16, 14)),
        records(wave.s[index + 2]), isSwizzled(wave.s[index + 1] >> 31),
        isScratch(bitsOf(wave.s[index + 3], 23, 1) && base >> 32 == scratchBufferBase >> 32) {}

  uint64_t base;
  uint32_t stride, records;
  bool isSwizzled, isScratch;
};

class VectorAccess {
public:
  Space space = Space::Global;
  Use use = Use::Load;
  Transfer transfer;
  Atomic atomic;
  /// Each is null where the instruction has none.
  Operand result, data, address, base, bufferOffset;
  int64_t offset = 0;
  bool hasIndex = false, hasOffset = false;
  /// A load that writes to the LDS at m0, and not to registers.
  bool goesToLds = false;

  void operator()(Wave &wave) const {
    const bool usesScratchBase = space == Space::Scratch && wave.exec() != 0;
    if (usesScratchBase && !hasScratchBase(wave, 0))
      return;
    Touched touched;
    if (space == Space::Buffer) {
      const BufferResource buffer(wave, base.index);
      forEachLane(wave.exec(), [&](unsigned lane) { return accessBuffer(wave, lane, buffer); });
    } else {
      forEachLane(wave.exec(),
                  [&](unsigned lane) { return access(wave, lane, locate(wave, lane, touched)); });
    }
    // From gfx10 on, what loads nothing has a counter of its own.
    if (result.isVector() || goesToLds || wave.kernel->chip.generation < 10)
      wave.issue(VectorLoads);
    if (space == Space::Flat)
      wave.issue(LdsLoads);
    if (space != Space::Flat || touched.memory)
      wave.startLoad(VectorLoads, result);
    else if (touched.lds)
      wave.startLoad(LdsLoads, result);
  }

private:
  struct Touched {
    bool memory = false, lds = false;
  };

  unsigned size() const { return use == Use::Update ? atomic.bytes : transfer.bytes; }

  static bool hasScratchBase(Wave &wave, unsigned lane) {
    if (wave.kernel->chip.hasArchitectedScratch() || wave.s[sgpr::flatScratch] != poison)
      return true;
    wave.fail(FaultKind::Scratch, "an access to scratch before the kernel has set flat_scratch",
              lane);
    return false;
  }

  char *locate(Wave &wave, unsigned lane, Touched &touched) const {
    const uint64_t sum = wave.read(address, lane) + wave.read(base) + offset;
    if (space == Space::Scratch)
      return scratchAt(wave, lane, sum, size(), use);
    const Dispatch &dispatch = *wave.kernel->dispatch;
    if (space == Space::Flat && sum >> 32 == dispatch.sharedBase >> 32) {
      touched.lds = true;
      return ldsAt(wave, lane, sum, size(), use);
    }
    touched.memory = true;
    if (space == Space::Flat && sum >> 32 == dispatch.privateBase >> 32)
      return hasScratchBase(wave, lane) ? scratchAt(wave, lane, sum, size(), use) : nullptr;
    return globalAt(wave, lane, sum, size(), use);
  }

  bool access(Wave &wave, unsigned lane, char *place) const {
    if (!place)
      return false;
    if (goesToLds)
      return copyToLds(wave, lane, place);
    if (use == Use::Load)
      transfer.load(wave, result.index, lane, place);
    else if (use == Use::Store)
      transfer.store(wave, data.index, lane, place);
    else
      update(wave, lane, place);
    return true;
  }

  void update(Wave &wave, unsigned lane, char *place) const {
    Operand value = data;
    value.count = atomic.bytes / 4;
    Operand second = value;
    second.index += atomic.takesSecond ? value.count : 0;
    const uint64_t old = atomic.apply(place, wave.read(value, lane), wave.read(second, lane));
    if (result.isVector())
      Transfer{atomic.bytes}.load(wave, result.index, lane, reinterpret_cast<const char *>(&old));
  }

  bool copyToLds(Wave &wave, unsigned lane, const char *from) const {
    const unsigned stride = transfer.bytes <= 4 ? 4 : 16, bytes = std::max(transfer.bytes, 4U);
    char *to = ldsAt(wave, lane, (wave.s[sgpr::m0] & 0x3FFFF) + offset + int64_t{lane} * stride,
                     bytes, Use::Store);
    if (to) {
      std::memset(to, transfer.isSigned && from[transfer.bytes - 1] & 0x80 ? 0xFF : 0, bytes);
      std::memcpy(to, from, transfer.bytes);
    }
    return to != nullptr;
  }

  /// The hardware checks each word against the buffer's size: outside it, a load gives 0 and a
  /// store does nothing. Triton masks lanes that way.
  bool accessBuffer(Wave &wave, unsigned lane, const BufferResource &buffer) const {
    const uint32_t index = hasIndex ? wave.v[address.index][lane] : 0;
    const uint32_t own = (hasOffset ? wave.v[address.index + hasIndex][lane] : 0) + offset;
    const uint32_t shared = wave.read(bufferOffset);
    // A stack pointer counts the bytes of all the lanes.
    if (buffer.isScratch)
      return access(wave, lane,
                    scratchAt(wave, lane,
                              (buffer.base - scratchBufferBase + shared) / wave.lanes + own, size(),
                              use));
    if (buffer.isSwizzled) {
      wave.fail(FaultKind::UnsupportedInstruction, "the emulator lacks swizzled buffers", lane);
      return false;
    }
    const uint64_t start = uint64_t{index} * buffer.stride + own + shared;
    const bool countsRecords = buffer.stride != 0 && hasIndex && wave.kernel->chip.generation > 8;
    const uint64_t room = countsRecords
                              ? (index < buffer.records ? size() : 0)
                              : buffer.records - std::min<uint64_t>(buffer.records, start);
    if (room >= size())
      return access(wave, lane, globalAt(wave, lane, buffer.base + start, size(), use));
    const unsigned inside = use == Use::Update ? 0 : room / 4 * 4;
    char *place = inside > 0 ? globalAt(wave, lane, buffer.base + start, inside, use) : nullptr;
    alignas(8) char copy[16] = {};
    if (place)
      std::memcpy(copy, place, inside);
    const bool isDone = (place || inside == 0) && access(wave, lane, copy);
    if (place && use == Use::Store)
      std::memcpy(place, copy, inside);
    return isDone;
  }
};

bool takeBufferOperands(Statement &statement, VectorAccess &access) {
  access.hasIndex = statement.take("idxen").has_value();
  access.hasOffset = statement.take("offen").has_value();
  access.goesToLds |= statement.take("lds").has_value();
  if (statement.operands.size() != (access.goesToLds ? 3 : 4))
    return false;
  const Operand *last = statement.operands.end() - 3;
  access.address = last[0];
  access.base = last[1];
  access.bufferOffset = last[2];
  if (access.goesToLds)
    return true;
  access.data = statement.operands[0];
  const bool returns =
      access.use == Use::Update && (statement.take("glc") || statement.take("sc0") ||
                                    statement.take("th").value_or("").contains("RETURN"));
  if (access.use == Use::Load || returns)
    access.result = access.data;
  if (returns)
    access.result.count = access.atomic.bytes / 4;
  return access.base.kind == Operand::Kind::Scalar;
}

bool takeFlatOperands(Statement &statement, VectorAccess &access) {
  llvm::ArrayRef<Operand> operands = statement.operands;
  access.goesToLds |= statement.take("lds").has_value();
  if (access.space != Space::Flat && !operands.empty())
    access.base = operands.consume_back();
  if (access.use != Use::Load && !operands.empty())
    access.data = operands.consume_back();
  if (operands.empty())
    return false;
  access.address = operands.consume_back();
  if (!operands.empty())
    access.result = operands.front();
  return access.use != Use::Load || access.goesToLds || access.result.isVector();
}

} // namespace

Action bindVectorMemory(Statement &statement, const Kernel & /*kernel*/) {
  const NameParts parts = partsOf(statement.name);
  constexpr StringRef spaces[] = {"flat", "global", "scratch", "buffer"},
                      uses[] = {"load", "store", "atomic"};
  const auto *space = llvm::find(spaces, parts[0]);
  const auto *use = llvm::find(uses, parts.size() > 2 ? parts[1] : "");
  if (space == std::end(spaces) || use == std::end(uses))
    return nullptr;
  VectorAccess access;
  access.space = static_cast<Space>(space - spaces);
  access.use = static_cast<Use>(use - uses);
  access.goesToLds = parts[2] == "lds";
  const auto words = llvm::ArrayRef(parts).drop_front(2 + access.goesToLds);
  const std::optional<Atomic> atomic = Atomic::named(words);
  const std::optional<Transfer> transfer = Transfer::named(words);
  if (access.use == Use::Update ? !atomic : !transfer)
    return nullptr;
  access.atomic = atomic.value_or(Atomic());
  access.transfer = transfer.value_or(Transfer());
  access.offset = statement.takeNumber("offset").value_or(0);
  if (!(access.space == Space::Buffer ? takeBufferOperands : takeFlatOperands)(statement, access) ||
      (access.goesToLds && access.use != Use::Load))
    return nullptr;
  access.result.half = access.transfer.half;
  if (access.result.isVector() && (access.use == Use::Load || access.space != Space::Buffer))
    statement.operands[0].isLoaded = true;
  else if (access.use == Use::Store && access.transfer.bytes < 4)
    statement.operands[access.space != Space::Buffer].half =
        access.transfer.half == Half::High ? Half::High : Half::Low;
  return access;
}

} // namespace bcresolve::emulator
