// What the parts of a translation share: see newer_bitcode.h.
#pragma once

#include "llvm_versions/bitcode_differences.h"
#include "translate/bitstream_tree.h"

#include <map>
#include <set>

namespace bcresolve {

/// Something that has no translation, such as "attribute kind 109"; empty if there is none.
using Gap = std::string;

/// The gaps in things that a file refers to by number.
class Gaps {
public:
  Gap at(uint64_t id) const {
    const auto found = gaps_.find(id);
    return found == gaps_.end() ? "" : found->second;
  }
  Gap amongAny(ArrayRef<uint64_t> ids) const {
    for (const uint64_t id : ids)
      if (gaps_.count(id))
        return at(id);
    return "";
  }
  /// Whether that was news.
  bool add(uint64_t id, const Gap &gap) { return !gap.empty() && gaps_.emplace(id, gap).second; }
  void forgetFrom(uint64_t id) { gaps_.erase(gaps_.lower_bound(id), gaps_.end()); }

private:
  std::map<uint64_t, Gap> gaps_;
};

struct TranslationState {
  struct Signature {
    bool returnsValue = false;
    size_t parameterCount = 0;
  };

  unsigned reader;
  bool keepsDebugInfo;
  /// For a program that takes the triple, the data layout and the features as they come.
  bool respellsTarget;
  const Vocabulary &vocabulary = vocabularyOf(reader);
  /// Whether the reader needs anything other than the file as it is.
  bool changed = false;

  Gaps types = {}, attributeLists = {}, constants = {};
  /// By the number of a function type.
  std::map<uint64_t, Signature> signatures = {};
  /// The module's globals and constants. A function numbers its own values from here.
  uint64_t valueCount = 0;
  /// Functions whose calls are to be left out.
  std::set<uint64_t> droppedCallees = {};

  void drop(BitEntry &entry) { entry.isDropped = changed = true; }
};

// Each changes its block in place.
void translateTypes(BitEntry &block, TranslationState &state);
void translateAttributes(BitEntry &groups, BitEntry &lists, TranslationState &state);
/// Numbers the constants from `nextValue`, and gives the first gap among them.
Gap translateConstants(BitEntry &block, uint64_t &nextValue, TranslationState &state);
Gap translateMetadata(BitEntry &block, TranslationState &state);
/// For the pairs of kind and node that start at field `first` of an attachment.
void dropDebugAttachments(BitEntry &record, size_t first, TranslationState &state);
Gap translateBody(BitEntry &block, size_t parameterCount, TranslationState &state);

} // namespace bcresolve
