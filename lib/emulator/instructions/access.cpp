#include "emulator/instructions/access.h"

#include "emulator/fault.h"
#include "emulator/instructions/numbers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;

std::string accessText(Use use, unsigned bytes) {
  const char *kind = use == Use::Load    ? "a load"
                     : use == Use::Store ? "a store"
                                         : "an atomic operation";
  return kind + (" of " + std::to_string(bytes)) + (bytes == 1 ? " byte at " : " bytes at ");
}

/// The hardware has no atomic operation across the natural boundaries.
bool isMisaligned(uint64_t address, unsigned bytes, Use use) {
  return use == Use::Update && address % bytes != 0;
}

char *checkedPlace(Wave &wave, unsigned lane, FaultKind kind, char *start, size_t size,
                   uint32_t offset, unsigned bytes, Use use) {
  const bool isInside = uint64_t{offset} + bytes <= size;
  if (isInside && !isMisaligned(offset, bytes, use))
    return start + offset;
  wave.fail(
      kind,
      accessText(use, bytes) + "offset " + std::to_string(offset) + " of " +
          (kind == FaultKind::Lds ? "the group's LDS" : "the work-item's scratch") +
          (isInside ? ", which is not aligned" : ", which has " + std::to_string(size) + " bytes"),
      lane);
  return nullptr;
}

using Word = uint64_t;
using AtomicTable = llvm::StringMap<Atomic>;

template <typename Unsigned> void addIntegerAtomics(AtomicTable &table) {
  using Signed = std::make_signed_t<Unsigned>;
  const std::string size = std::to_string(8 * sizeof(Unsigned));
  // Before gfx11 the size is a suffix for 64 bits alone, and the sign a prefix.
  const auto add = [&](std::initializer_list<const char *> stems, const char *old,
                       Word (*combine)(Word, Word, Word), bool takesSecond = false) {
    const Atomic atomic{sizeof(Unsigned), combine, takesSecond};
    for (const char *stem : stems)
      table[stem + size] = atomic;
    if (old)
      table[old + std::string(sizeof(Unsigned) == 8 ? "_x2" : "")] = atomic;
  };
  add({"swap_b", "wrxchg_b", "storexchg_b"}, "swap", [](Word, Word data, Word) { return data; });
  add(
      {"cmpswap_b", "cmpst_b", "cmpstore_b"}, "cmpswap",
      [](Word old, Word data, Word expected) { return old == expected ? data : old; }, true);
  add(
      {"mskor_b"}, nullptr, [](Word old, Word mask, Word set) { return (old & ~mask) | set; },
      true);
  add({"add_u"}, "add", [](Word old, Word data, Word) { return old + data; });
  add({"sub_u"}, "sub", [](Word old, Word data, Word) { return old - data; });
  add({"rsub_u"}, nullptr, [](Word old, Word data, Word) { return data - old; });
  add({"and_b"}, "and", [](Word old, Word data, Word) { return old & data; });
  add({"or_b"}, "or", [](Word old, Word data, Word) { return old | data; });
  add({"xor_b"}, "xor", [](Word old, Word data, Word) { return old ^ data; });
  add({"min_u"}, "umin", [](Word old, Word data, Word) { return std::min(old, data); });
  add({"max_u"}, "umax", [](Word old, Word data, Word) { return std::max(old, data); });
  add({"min_i"}, "smin", [](Word old, Word data, Word) {
    return static_cast<Signed>(old) < static_cast<Signed>(data) ? old : data;
  });
  add({"max_i"}, "smax", [](Word old, Word data, Word) {
    return static_cast<Signed>(old) > static_cast<Signed>(data) ? old : data;
  });
  add({"inc_u"}, "inc", [](Word old, Word last, Word) { return old >= last ? 0 : old + 1; });
  add({"dec_u"}, "dec",
      [](Word old, Word last, Word) { return old == 0 || old > last ? last : old - 1; });
  add({"csub_u", "sub_clamp_u"}, "csub",
      [](Word old, Word data, Word) { return old >= data ? old - data : 0; });
  add({"cond_sub_u"}, nullptr,
      [](Word old, Word data, Word) { return old >= data ? old - data : old; });
}

template <typename Float, Float (*Combine)(Float, Float)>
Word combineFloats(Word old, Word data, Word) {
  using Unsigned = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;
  return bit_cast<Unsigned>(Combine(bit_cast<Float>(static_cast<Unsigned>(old)),
                                    bit_cast<Float>(static_cast<Unsigned>(data))));
}

template <typename Float> Float sumOf(Float a, Float b) {
  return a + b;
}

template <typename Float> void addFloatAtomics(AtomicTable &table) {
  const std::string type = "_f" + std::to_string(8 * sizeof(Float)),
                    old = sizeof(Float) == 8 ? "_x2" : "";
  table["add" + type] = {sizeof(Float), combineFloats<Float, sumOf<Float>>};
  table["min" + type] = table["min_num" + type] =
      table["fmin" + old] = {sizeof(Float), combineFloats<Float, minNumber<Float>>};
  table["max" + type] = table["max_num" + type] =
      table["fmax" + old] = {sizeof(Float), combineFloats<Float, maxNumber<Float>>};
}

AtomicTable makeAtomicTable() {
  AtomicTable table;
  addIntegerAtomics<uint32_t>(table);
  addIntegerAtomics<uint64_t>(table);
  addFloatAtomics<float>(table);
  addFloatAtomics<double>(table);
  table["pk_add_f16"] = {4, [](Word old, Word data, Word) {
                           return toHalf(fromHalf(old) + fromHalf(data)) |
                                  Word{toHalf(fromHalf(old >> 16) + fromHalf(data >> 16))} << 16;
                         }};
  table["pk_add_bf16"] = {4, [](Word old, Word data, Word) {
                            return toBfloat(fromBfloat(old) + fromBfloat(data)) |
                                   Word{toBfloat(fromBfloat(old >> 16) + fromBfloat(data >> 16))}
                                       << 16;
                          }};
  return table;
}

template <typename Unsigned>
Word update(const Atomic &atomic, char *place, Word data, Word second) {
  auto *word = reinterpret_cast<Unsigned *>(place);
  Unsigned old = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &old,
                                      static_cast<Unsigned>(atomic.combine(old, data, second)),
                                      true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
  }
  return old;
}

} // namespace

NameParts partsOf(StringRef name) {
  NameParts parts;
  name.split(parts, '_');
  return parts;
}

std::optional<Transfer> Transfer::named(llvm::ArrayRef<StringRef> words) {
  Transfer transfer;
  for (StringRef word : words) {
    if (word == "d16" || word == "hi") {
      transfer.half = word == "hi" ? Half::High : Half::Low;
      continue;
    }
    if (transfer.bytes != 0)
      return std::nullopt;
    transfer.isSigned = word == "sbyte" || word == "sshort" || word.starts_with("i");
    if (word.ends_with("byte") || word.ends_with("short"))
      transfer.bytes = word.ends_with("byte") ? 1 : 2;
    else if (word == "dword")
      transfer.bytes = 4;
    else if (unsigned count = 0; word.consume_front("dwordx") && !word.getAsInteger(10, count))
      transfer.bytes = 4 * count;
    else if (unsigned bits = 0; !word.drop_front().getAsInteger(10, bits))
      transfer.bytes = bits / 8;
    else
      return std::nullopt;
  }
  return transfer.bytes == 0 ? std::nullopt : std::optional(transfer);
}

void Transfer::load(Wave &wave, unsigned index, unsigned lane, const char *from) const {
  if (bytes >= 4) {
    for (size_t word = 0; word < bytes / 4; ++word)
      std::memcpy(&wave.v[index + word][lane], from + 4 * word, 4);
    return;
  }
  uint32_t value =
      static_cast<uint8_t>(from[0]) | (bytes == 2 ? static_cast<uint8_t>(from[1]) << 8 : 0);
  if (isSigned)
    value = llvm::SignExtend32(value, 8 * bytes);
  uint32_t &word = wave.v[index][lane];
  word = half == Half::Both  ? value
         : half == Half::Low ? (word & 0xFFFF0000) | (value & 0xFFFF)
                             : (word & 0xFFFF) | value << 16;
}

void Transfer::store(const Wave &wave, unsigned index, unsigned lane, char *to) const {
  for (size_t word = 0; word < bytes / 4; ++word)
    std::memcpy(to + 4 * word, &wave.v[index + word][lane], 4);
  const uint16_t value = wave.v[index][lane] >> (half == Half::High ? 16 : 0);
  if (bytes == 2)
    std::memcpy(to, &value, 2);
  else if (bytes == 1)
    *to = static_cast<char>(value);
}

std::optional<Atomic> Atomic::named(llvm::ArrayRef<StringRef> words) {
  static const auto &table = *new AtomicTable(makeAtomicTable());
  const auto found = table.find(llvm::join(words, "_"));
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

uint64_t Atomic::apply(char *place, uint64_t data, uint64_t second) const {
  return bytes == 4 ? update<uint32_t>(*this, place, data, second)
                    : update<uint64_t>(*this, place, data, second);
}

char *globalAt(Wave &wave, unsigned lane, uint64_t address, unsigned bytes, Use use) {
  const Range *range = wave.lastRange;
  if (!range || !holds(*range, address, bytes))
    range = wave.lastRange = wave.kernel->memory.find(address, bytes);
  const bool isAllowed = range && (use == Use::Load || range->isWritable);
  if (isAllowed && !isMisaligned(address, bytes, use))
    return pointerTo(address + range->shift);
  wave.fail(FaultKind::Memory,
            accessText(use, bytes) + hex(address) + ", " +
                (isAllowed ? "which is not aligned" : wave.kernel->memory.describe(address, bytes)),
            lane);
  return nullptr;
}

char *ldsAt(Wave &wave, unsigned lane, uint32_t offset, unsigned bytes, Use use) {
  std::vector<char> &lds = wave.group->lds;
  return checkedPlace(wave, lane, FaultKind::Lds, lds.data(), lds.size(), offset, bytes, use);
}

char *scratchAt(Wave &wave, unsigned lane, uint32_t offset, unsigned bytes, Use use) {
  const size_t size = wave.scratch.size() / wave.lanes;
  return checkedPlace(wave, lane, FaultKind::Scratch, wave.scratch.data() + lane * size, size,
                      offset, bytes, use);
}

} // namespace bcresolve::emulator
