// Loads, stores and atomics in the local data share, the memory that a work-group has to itself.
#include "emulator/instructions/access.h"
#include "emulator/instructions/families.h"

namespace bcresolve::emulator {
namespace {

using llvm::StringRef;

/// At one address or, as ds_read2, at two.
struct LdsTransfer {
  Transfer transfer;
  Operand result, address;
  llvm::SmallVector<uint32_t, 2> offsets;
  /// For each offset, the first register.
  llvm::SmallVector<unsigned, 2> registers;

  void operator()(Wave &wave) const {
    const Use use = result.isVector() ? Use::Load : Use::Store;
    forEachLane(wave.exec(), [&](unsigned lane) {
      const uint32_t base = wave.v[address.index][lane];
      for (size_t part = 0; part < offsets.size(); ++part) {
        char *place = ldsAt(wave, lane, base + offsets[part], transfer.bytes, use);
        if (!place)
          return false;
        if (use == Use::Load)
          transfer.load(wave, registers[part], lane, place);
        else
          transfer.store(wave, registers[part], lane, place);
      }
      return true;
    });
    wave.issue(LdsLoads);
    wave.startLoad(LdsLoads, result);
  }
};

/// gfx950's ds_read_b64_tr: 16 lanes each read 8 bytes of a tile's row, and each gets a column.
Action transposing(const LdsTransfer &read, unsigned elementBytes) {
  return [read, elementBytes](Wave &wave) {
    read(wave);
    const unsigned perLane = 8 / elementBytes, index = read.result.index;
    const std::array<Row, 2> before = {wave.v[index], wave.v[index + 1]};
    for (unsigned lane = 0; lane < mostLanes; ++lane) {
      uint64_t column = 0;
      for (unsigned row = 0; row < perLane; ++row) {
        const unsigned from = (lane & ~15U) + (row * 16 + lane % 16) / perLane;
        const unsigned bit = lane % perLane * elementBytes * 8;
        column |= uint64_t{bitsOf(before[bit / 32][from], bit % 32, 8 * elementBytes)}
                  << row * elementBytes * 8;
      }
      wave.v[index][lane] = static_cast<uint32_t>(column);
      wave.v[index + 1][lane] = column >> 32;
    }
  };
}

Action bindLdsTransfer(Statement &statement, NameParts words) {
  const StringRef verb = words.front();
  const bool loads = verb.starts_with("read") || verb == "load";
  if (!loads && !verb.starts_with("write") && verb != "store")
    return nullptr;
  const bool isDouble = verb.contains('2') || llvm::is_contained(words, "2addr");
  const unsigned stride = verb.contains("st64") || llvm::is_contained(words, "stride64") ? 64 : 1;
  const bool transposes =
      statement.name == "ds_read_b64_tr_b16" || statement.name == "ds_read_b64_tr_b8";
  llvm::erase_if(
      words, [&](StringRef word) { return word == verb || word == "2addr" || word == "stride64"; });
  const std::optional<Transfer> transfer =
      Transfer::named(llvm::ArrayRef(words).take_front(transposes ? 1 : 4));
  auto &operands = statement.operands;
  if (!transfer || operands.size() != (isDouble && !loads ? 3 : 2))
    return nullptr;

  LdsTransfer access{*transfer, loads ? operands[0] : Operand(), operands[loads], {}, {}};
  access.result.half = transfer->half;
  operands[0].isLoaded = loads;
  if (!loads && transfer->bytes < 4)
    operands[1].half = transfer->half == Half::High ? Half::High : Half::Low;
  for (unsigned part = 0; part <= isDouble; ++part) {
    access.offsets.push_back(
        isDouble ? statement.takeNumber(part == 0 ? "offset0" : "offset1").value_or(0) * stride *
                       transfer->bytes
                 : statement.takeNumber("offset").value_or(0));
    access.registers.push_back(loads ? operands[0].index + part * transfer->bytes / 4
                                     : operands[1 + part].index);
  }
  return transposes ? transposing(access, statement.name.ends_with("16") ? 2 : 1) : access;
}

Action bindLdsAtomic(Statement &statement, NameParts words) {
  const bool returns = llvm::is_contained(words, "rtn");
  llvm::erase(words, "rtn");
  const std::optional<Atomic> atomic = Atomic::named(words);
  auto &operands = statement.operands;
  if (!atomic || operands.size() != 2U + returns + atomic->takesSecond)
    return nullptr;
  operands[0].isLoaded = returns;
  Operand data = operands[returns + 1], second = operands.back();
  // Before gfx11, what is expected comes first.
  if (words.front() == "cmpst")
    std::swap(data, second);
  return [atomic = *atomic, result = returns ? operands[0] : Operand(), address = operands[returns],
          data, second, offset = statement.takeNumber("offset").value_or(0)](Wave &wave) {
    forEachLane(wave.exec(), [&](unsigned lane) {
      char *place =
          ldsAt(wave, lane, wave.v[address.index][lane] + offset, atomic.bytes, Use::Update);
      if (!place)
        return false;
      const uint64_t old = atomic.apply(place, wave.read(data, lane), wave.read(second, lane));
      if (result.isVector())
        Transfer{atomic.bytes}.load(wave, result.index, lane, reinterpret_cast<const char *>(&old));
      return true;
    });
    wave.issue(LdsLoads);
    wave.startLoad(LdsLoads, result);
  };
}

} // namespace

Action bindLds(Statement &statement, const Kernel & /*kernel*/) {
  StringRef name = statement.name;
  if (!name.consume_front("ds_"))
    return nullptr;
  Action action = bindLdsTransfer(statement, partsOf(name));
  return action ? action : bindLdsAtomic(statement, partsOf(name));
}

} // namespace bcresolve::emulator
