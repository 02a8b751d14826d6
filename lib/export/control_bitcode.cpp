#include "export/control_bitcode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamWriter.h>

// LLVM's bitcode writer emits only its own release's format, which older readers refuse. These
// records are the small subset that has never changed: module version 1, where names stand in a
// value symbol table, and no pointer type.

namespace bcresolve {
namespace {

using namespace llvm::bitc;
using Record = std::vector<uint64_t>;

constexpr unsigned abbreviationWidth = 4;

Record characters(StringRef text, Record start = {}) {
  start.insert(start.end(), text.bytes_begin(), text.bytes_end());
  return start;
}

Record globalVariable(uint64_t type, uint64_t initialiser, unsigned bits) {
  constexpr uint64_t isConstant = 1, hasExplicitType = 2, addressSpaceShift = 2;
  constexpr uint64_t linkOnceOdr = 19, noSection = 0, protectedVisibility = 2;
  constexpr uint64_t notThreadLocal = 0, localUnnamedAddress = 2;
  const uint64_t alignment = llvm::Log2_32(bits / 8) + 1;
  return {type,
          isConstant | hasExplicitType | uint64_t{constantAddressSpace} << addressSpaceShift,
          initialiser + 1,
          linkOnceOdr,
          alignment,
          noSection,
          protectedVisibility,
          notThreadLocal,
          localUnnamedAddress};
}

void writeModule(llvm::BitstreamWriter &writer, ArrayRef<ControlSymbol> symbols,
                 const Settings &settings, const BitcodeSummary &sibling) {
  // Symbol N has type N and value number N; its initialiser follows all the symbols.
  const uint64_t count = symbols.size();
  writer.EnterSubblock(MODULE_BLOCK_ID, abbreviationWidth);
  writer.EmitRecord(MODULE_CODE_VERSION, Record{1});

  writer.EnterSubblock(TYPE_BLOCK_ID_NEW, abbreviationWidth);
  writer.EmitRecord(TYPE_CODE_NUMENTRY, Record{count});
  for (const ControlSymbol &symbol : symbols)
    writer.EmitRecord(TYPE_CODE_INTEGER, Record{symbol.bits});
  writer.ExitBlock();

  writer.EmitRecord(MODULE_CODE_TRIPLE, characters(sibling.triple));
  writer.EmitRecord(MODULE_CODE_DATALAYOUT, characters(sibling.dataLayout));
  for (uint64_t index = 0; index < count; ++index)
    writer.EmitRecord(MODULE_CODE_GLOBALVAR,
                      globalVariable(index, count + index, symbols[index].bits));

  writer.EnterSubblock(CONSTANTS_BLOCK_ID, abbreviationWidth);
  for (uint64_t index = 0; index < count; ++index) {
    writer.EmitRecord(CST_CODE_SETTYPE, Record{index});
    // The lowest bit is the sign.
    writer.EmitRecord(CST_CODE_INTEGER,
                      Record{uint64_t{controlValue(symbols[index], settings)} << 1});
  }
  writer.ExitBlock();

  writer.EnterSubblock(VALUE_SYMTAB_BLOCK_ID, abbreviationWidth);
  for (uint64_t index = 0; index < count; ++index)
    writer.EmitRecord(VST_CODE_ENTRY, characters(symbols[index].name, {index}));
  writer.ExitBlock();
  writer.ExitBlock();
}

std::string bitcodeDefining(ArrayRef<ControlSymbol> symbols, const Settings &settings,
                            const BitcodeSummary &sibling) {
  llvm::SmallVector<char, 512> bytes;
  {
    llvm::BitstreamWriter writer(bytes);
    for (unsigned char byte : StringRef("BC\xC0\xDE").bytes())
      writer.Emit(byte, 8);
    writeModule(writer, symbols, settings, sibling);
  }
  return {bytes.begin(), bytes.end()};
}

} // namespace

std::string controlBitcode(Control control, const Settings &settings,
                           const BitcodeSummary &sibling) {
  std::vector<ControlSymbol> symbols;
  llvm::copy_if(controlSymbols, std::back_inserter(symbols),
                [&](const ControlSymbol &symbol) { return symbol.control == control; });
  return bitcodeDefining(symbols, settings, sibling);
}

std::string emptyBitcode(const BitcodeSummary &sibling) {
  return bitcodeDefining({}, {}, sibling);
}

} // namespace bcresolve
