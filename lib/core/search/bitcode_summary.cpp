#include "search/bitcode_summary.h"

#include "support/options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>

namespace bcresolve {
namespace {

using llvm::BitstreamCursor;
using llvm::BitstreamEntry;

/// Copies the text of the wanted records, by code, out of the block that `cursor` is about to
/// enter.
Error readTextRecords(BitstreamCursor cursor, unsigned block,
                      ArrayRef<std::pair<unsigned, std::string *>> wanted) {
  if (Error error = cursor.EnterSubBlock(block))
    return error;
  llvm::SmallVector<uint64_t, 256> values;
  for (size_t missing = wanted.size(); missing > 0;) {
    Expected<BitstreamEntry> entry = cursor.advanceSkippingSubblocks();
    if (!entry)
      return entry.takeError();
    if (entry->Kind != BitstreamEntry::Record)
      break;
    values.clear();
    StringRef blob;
    Expected<unsigned> code = cursor.readRecord(entry->ID, values, &blob);
    if (!code)
      return code.takeError();
    for (const auto &[wantedCode, text] : wanted)
      if (*code == wantedCode) {
        *text = blob.empty() ? std::string(values.begin(), values.end()) : blob.str();
        --missing;
      }
  }
  return Error::success();
}

Error readBlock(const BitstreamCursor &cursor, unsigned block, BitcodeSummary &summary) {
  using namespace llvm::bitc;
  switch (block) {
  case IDENTIFICATION_BLOCK_ID:
    return readTextRecords(cursor, block, {{IDENTIFICATION_CODE_STRING, &summary.producer}});
  case MODULE_BLOCK_ID:
    return readTextRecords(
        cursor, block,
        {{MODULE_CODE_TRIPLE, &summary.triple}, {MODULE_CODE_DATALAYOUT, &summary.dataLayout}});
  case STRTAB_BLOCK_ID:
    return readTextRecords(cursor, block, {{STRTAB_BLOB, &summary.symbolNames}});
  default:
    return Error::success();
  }
}

Error readBlocks(StringRef contents, BitcodeSummary &summary) {
  constexpr uint64_t magicBits = 32;
  constexpr uint64_t smallestBlockBytes = 12;
  BitstreamCursor cursor(contents);
  if (Error error = cursor.JumpToBit(magicBits))
    return error;
  while (cursor.getCurrentByteNo() + smallestBlockBytes <= contents.size()) {
    Expected<BitstreamEntry> entry = cursor.advance();
    if (!entry)
      return entry.takeError();
    if (entry->Kind != BitstreamEntry::SubBlock)
      break;
    const BitstreamCursor atBlock = cursor;
    // Skipping first proves that the whole block is there.
    if (Error error = cursor.SkipBlock())
      return error;
    if (Error error = readBlock(atBlock, entry->ID, summary))
      return error;
  }
  return Error::success();
}

} // namespace

Expected<BitcodeSummary> summariseLibrary(StringRef contents, StringRef path) {
  if (!startsWith(contents, "BC\xC0\xDE"))
    return damagedLibrary(path, "it is not LLVM bitcode");
  BitcodeSummary summary;
  if (Error error = readBlocks(contents, summary)) {
    llvm::consumeError(std::move(error));
    return damagedLibrary(path, "its bitcode is cut short or corrupt");
  }
  // Only a file that this library generated has neither an identification nor a string table.
  if (summary.triple.empty() || (!summary.producer.empty() && summary.symbolNames.empty()))
    return damagedLibrary(path, "its bitcode is cut short or names no target");
  if (!isRocmTriple(summary.triple))
    return damagedLibrary(path, compose("it was built for {0}", quote(summary.triple)));
  summary.llvmMajor = majorVersionIn(summary.producer);
  return summary;
}

unsigned majorVersionIn(StringRef text) {
  return parseUnsigned(text.drop_until(llvm::isDigit).take_while(llvm::isDigit)).value_or(0);
}

bool isRocmTriple(StringRef triple) {
  return (startsWith(triple, "amdgcn") || startsWith(triple, "amdgpu")) &&
         !triple.contains("amdpal") && !triple.contains("mesa");
}

Error damagedLibrary(StringRef path, StringRef reason) {
  return fail(BCR_ERROR_DAMAGED_LIBRARY, compose("cannot use {0}: {1}", path, reason),
              currentFrontEnd() == FrontEnd::Cpp
                  ? "replace it with an undamaged copy"
                  : "reinstall the package that holds it (usually rocm-device-libs)");
}

} // namespace bcresolve
