// Loads into scalar registers.
#include "emulator/instructions/access.h"
#include "emulator/instructions/families.h"

#include <llvm/Support/MathExtras.h>

namespace bcresolve::emulator {
namespace {

struct ScalarLoad {
  Transfer transfer;
  Operand result, base, offset;
  int64_t constantOffset = 0;
  bool isOfBuffer = false;

  /// How many bytes of it there are to read.
  uint64_t available(Wave &wave, uint64_t start, uint64_t address) const {
    if (isOfBuffer) {
      const uint64_t stride = std::max(bitsOf(wave.s[base.index + 1], 16, 14), 1U);
      const uint64_t size = stride * wave.s[base.index + 2];
      return std::min<uint64_t>(size - std::min(size, start), transfer.bytes);
    }
    // LLVM widens a scalar load to a size that the hardware has, where alignment makes that safe.
    const Range *range = wave.kernel->memory.find(address, 1);
    if (range && address % llvm::PowerOf2Ceil(transfer.bytes) == 0 &&
        (transfer.bytes == 4 || range->address + range->size - address > transfer.bytes / 2))
      return std::min<uint64_t>(range->address + range->size - address, transfer.bytes);
    return transfer.bytes;
  }

  void operator()(Wave &wave) const {
    const uint64_t start = wave.read(offset) + constantOffset;
    uint64_t address = (wave.read(base) & (isOfBuffer ? 0xFFFFFFFFFFFF : ~uint64_t{0})) + start;
    // The hardware ignores the low bits.
    address &= ~uint64_t{std::min(transfer.bytes, 4U) - 1};
    std::array<uint32_t, 16> words = {};
    if (const uint64_t bytes = available(wave, start, address); bytes > 0) {
      const unsigned lane = wave.exec() == 0 ? 0 : llvm::countr_zero(wave.exec());
      const char *place = globalAt(wave, lane, address, bytes, Use::Load);
      if (!place)
        return;
      std::memcpy(words.data(), place, bytes);
    }
    if (transfer.isSigned)
      words[0] = llvm::SignExtend32(words[0], 8 * transfer.bytes);
    std::copy_n(words.begin(), result.count, &wave.s[result.index]);
    wave.issue(ScalarLoads);
    wave.startLoad(ScalarLoads, result);
  }
};

} // namespace

Action bindScalarLoad(Statement &statement, const Kernel & /*kernel*/) {
  llvm::StringRef name = statement.name;
  const bool isOfBuffer = name.consume_front("s_buffer_load_");
  const auto transfer =
      isOfBuffer || name.consume_front("s_load_") ? Transfer::named(name) : std::nullopt;
  auto &operands = statement.operands;
  if (!transfer || operands.size() != 3 || operands[1].kind != Operand::Kind::Scalar)
    return nullptr;
  operands[0].isLoaded = true;
  return ScalarLoad{
      *transfer, operands[0], operands[1], operands[2], statement.takeNumber("offset").value_or(0),
      isOfBuffer};
}

} // namespace bcresolve::emulator
