#include "translate/bitstream_tree.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Bitstream/BitstreamWriter.h>

namespace bcresolve {
namespace {

using llvm::BitstreamEntry;

constexpr llvm::StringLiteral magic = "BC\xC0\xDE";

Error malformed() {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), "malformed block");
}

class TreeReader {
public:
  explicit TreeReader(StringRef bitcode) : size_(bitcode.size()), cursor_(bitcode) {}

  Error readFile(BitEntry &file) {
    constexpr uint64_t smallestBlockBytes = 12;
    if (Error error = cursor_.JumpToBit(8 * magic.size()))
      return error;
    while (cursor_.getCurrentByteNo() + smallestBlockBytes <= size_) {
      Expected<BitstreamEntry> entry = cursor_.advance();
      if (!entry)
        return entry.takeError();
      // What follows is padding.
      if (entry->Kind != BitstreamEntry::SubBlock)
        break;
      if (Error error = readBlock(entry->ID, file, 0))
        return error;
    }
    return Error::success();
  }

private:
  Error readAbbreviations() {
    auto read = cursor_.ReadBlockInfoBlock();
    if (!read)
      return read.takeError();
    if (!*read)
      return malformed();
    abbreviations_ = std::move(**read);
    cursor_.setBlockInfo(&abbreviations_);
    return Error::success();
  }

  Error readRecord(unsigned abbreviation, BitEntry &record) {
    StringRef blob;
    if (Error error = cursor_.readRecord(abbreviation, record.fields, &blob).moveInto(record.code))
      return error;
    if (blob.data())
      record.blob = blob.str();
    return Error::success();
  }

  Error readBlock(unsigned id, BitEntry &parent, unsigned depth) {
    constexpr unsigned maxDepth = 8;
    if (id == llvm::bitc::BLOCKINFO_BLOCK_ID)
      return readAbbreviations();
    if (Error error = depth == maxDepth ? malformed() : cursor_.EnterSubBlock(id))
      return error;
    BitEntry &block = parent.children.emplace_back(BitEntry{id, /*isBlock=*/true});
    for (;;) {
      Expected<BitstreamEntry> entry = cursor_.advance();
      if (!entry)
        return entry.takeError();
      if (entry->Kind == BitstreamEntry::EndBlock)
        return Error::success();
      if (entry->Kind == BitstreamEntry::Error)
        return malformed();
      if (Error error = entry->Kind == BitstreamEntry::SubBlock
                            ? readBlock(entry->ID, block, depth + 1)
                            : readRecord(entry->ID, block.children.emplace_back()))
        return error;
    }
  }

  const size_t size_;
  llvm::BitstreamCursor cursor_;
  llvm::BitstreamBlockInfo abbreviations_;
};

/// The format allows a blob only in an abbreviated record.
void writeWithBlob(llvm::BitstreamWriter &writer, const BitEntry &record, StringRef blob) {
  using Operand = llvm::BitCodeAbbrevOp;
  auto abbreviation = std::make_shared<llvm::BitCodeAbbrev>();
  llvm::SmallVector<uint64_t, 4> values = {record.code};
  llvm::append_range(values, record.fields);
  for (const uint64_t value : values)
    abbreviation->Add(Operand(value));
  abbreviation->Add(Operand(Operand::Blob));
  writer.EmitRecordWithBlob(writer.EmitAbbrev(std::move(abbreviation)), values, blob);
}

void write(llvm::BitstreamWriter &writer, const BitEntry &entry) {
  if (entry.isDropped)
    return;
  if (entry.blob)
    return writeWithBlob(writer, entry, *entry.blob);
  if (!entry.isBlock)
    return writer.EmitRecord(entry.code, entry.fields);
  const auto blobs =
      llvm::count_if(entry.children, [](const BitEntry &child) { return child.blob.has_value(); });
  writer.EnterSubblock(entry.code,
                       llvm::Log2_64_Ceil(llvm::bitc::FIRST_APPLICATION_ABBREV + blobs));
  for (const BitEntry &child : entry.children)
    write(writer, child);
  writer.ExitBlock();
}

} // namespace

BitEntry *BitEntry::findBlock(unsigned id) {
  const auto found = llvm::find_if(
      children, [&](const BitEntry &child) { return child.isBlock && child.code == id; });
  return found == children.end() ? nullptr : &*found;
}

Expected<BitEntry> readBitstream(StringRef bitcode) {
  BitEntry file;
  if (Error error = startsWith(bitcode, magic) ? TreeReader(bitcode).readFile(file) : malformed())
    return error;
  return file;
}

std::string writeBitstream(const BitEntry &file) {
  llvm::SmallVector<char, 0> bytes;
  {
    llvm::BitstreamWriter writer(bytes);
    for (const unsigned char byte : magic.bytes())
      writer.Emit(byte, 8);
    for (const BitEntry &block : file.children)
      write(writer, block);
  }
  return {bytes.begin(), bytes.end()};
}

} // namespace bcresolve
