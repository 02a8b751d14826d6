// A bitcode file as blocks and records, which can be changed without being understood as IR.
#pragma once

#include "support/diagnostic.h"

#include <llvm/ADT/SmallVector.h>

namespace bcresolve {

/// A record, or a block of further entries.
struct BitEntry {
  /// The record's code, or the block's ID.
  unsigned code = 0;
  bool isBlock = false;
  /// It is left out when the tree is written.
  bool isDropped = false;
  llvm::SmallVector<uint64_t, 6> fields = {};
  std::optional<std::string> blob = {};
  std::vector<BitEntry> children = {};

  bool isRecord(unsigned wanted) const { return !isBlock && code == wanted; }
  /// 0 past the end, as for a field that an older writer did not have.
  uint64_t field(size_t index) const { return index < fields.size() ? fields[index] : 0; }
  std::string text() const { return {fields.begin(), fields.end()}; }
  void setText(StringRef text) { fields.assign(text.bytes_begin(), text.bytes_end()); }

  /// The first block with this ID among the children, or null.
  BitEntry *findBlock(unsigned id);
};

/// The file's top-level blocks, as the children of the result.
Expected<BitEntry> readBitstream(StringRef bitcode);

/// Uses no abbreviations, so whatever holds an offset into the old file must have been dropped.
std::string writeBitstream(const BitEntry &file);

} // namespace bcresolve
