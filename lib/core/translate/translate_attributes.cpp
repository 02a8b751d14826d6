#include "llvm_versions/denormal_modes.h"
#include "llvm_versions/llvm_compat.h"
#include "target/feature_names.h"
#include "translate/translation_state.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>

namespace bcresolve {
namespace {

using Fields = ArrayRef<uint64_t>;

/// The first field of each attribute in a group.
enum Form : uint64_t {
  Plain = 0,
  Integer = 1,
  Key = 3,
  KeyAndValue = 4,
  NoType = 5,
  WithType = 6,
  Range = 7,
  RangeList = 8
};

/// A range wider than 64 bits says how many words each of its two ends has.
uint64_t rangeLength(Fields range, uint64_t bits) {
  return bits <= 64 || range.empty() ? 2 : 1 + (range[0] & 0xFFFFFFFF) + (range[0] >> 32);
}

/// The number of fields in the first attribute of `rest`; more than it has if that is unknown.
uint64_t attributeLength(Fields rest) {
  const uint64_t unknown = rest.size() + 1;
  const auto afterString = [&](uint64_t start) -> uint64_t {
    return start > rest.size() ? unknown
                               : llvm::find(rest.drop_front(start), 0U) - rest.begin() + 1;
  };
  switch (rest[0]) {
  case Plain:
  case NoType:
    return 2;
  case Integer:
  case WithType:
    return 3;
  case Key:
    return afterString(1);
  case KeyAndValue:
    return afterString(afterString(1));
  case Range:
    return rest.size() < 3 ? unknown : 3 + rangeLength(rest.drop_front(3), rest[2]);
  case RangeList: {
    uint64_t length = 4;
    for (uint64_t index = 0; length <= rest.size() && index < rest[2]; ++index)
      length += rangeLength(rest.drop_front(length), rest[3]);
    return length;
  }
  default:
    return unknown;
  }
}

class GroupTranslator {
public:
  explicit GroupTranslator(TranslationState &state) : state_(state) {}

  /// What has no translation is left out, so that the group still loads.
  Gap translate(BitEntry &group) {
    constexpr size_t headerLength = 2;
    Fields rest = group.fields;
    translated_.assign(rest.begin(), rest.begin() + std::min(headerLength, rest.size()));
    Gap gap;
    for (rest = rest.drop_front(translated_.size()); !rest.empty();) {
      const uint64_t length = attributeLength(rest);
      if (length > rest.size()) {
        gap = compose("an attribute of form {0}", rest[0]);
        break;
      }
      if (Gap found = add(rest.take_front(length)); !found.empty())
        gap = std::move(found);
      rest = rest.drop_front(length);
    }
    state_.changed |= translated_ != group.fields;
    group.fields.assign(translated_);
    group.isDropped = translated_.size() <= headerLength;
    return gap;
  }

private:
  Gap add(Fields attribute) {
    const bool isString = attribute[0] == Key || attribute[0] == KeyAndValue;
    if (attribute[0] == Key && state_.reader < since::bareUniformWorkGroupSize &&
        llvm::equal(attribute.drop_front().drop_back(), uniformWorkGroupSizeKey.bytes())) {
      addString(uniformWorkGroupSizeKey, "true");
      return "";
    }
    if (attribute[0] == KeyAndValue && state_.respellsTarget && addKnownFeatures(attribute))
      return "";
    if (!isString) {
      const uint64_t kind = attribute[1];
      for (const AttributeDifference &difference : attributeDifferences)
        if (difference.kind == kind && state_.reader < difference.since)
          return addInOldForm(difference, attribute);
      if (kind > state_.vocabulary.attribute)
        return compose("attribute kind {0}", kind);
    }
    llvm::append_range(translated_, attribute);
    return attribute[0] == WithType ? state_.types.at(attribute[2]) : "";
  }

  /// False if it is another attribute. The reader's back end would warn of each unknown feature.
  bool addKnownFeatures(Fields attribute) {
    const std::string text(attribute.begin() + 1, attribute.end() - 1);
    const auto [key, list] = StringRef(text).split('\0');
    if (key != "target-features" || list.empty())
      return false;
    std::vector<StringRef> features = splitAt(list, ',');
    llvm::erase_if(features, [&](StringRef feature) {
      return surelyLacksFeature(state_.reader, feature.substr(1));
    });
    addString(key, llvm::join(features, ","));
    return true;
  }

  Gap addInOldForm(const AttributeDifference &difference, Fields attribute) {
    if (difference.treatment == AttributeTreatment::Drop)
      return "";
    if (attribute[0] != Integer)
      return compose("a new form of attribute kind {0}", difference.kind);
    const uint64_t value = attribute[2];
    if (difference.treatment == AttributeTreatment::Memory) {
      addMemory(difference.kind, value);
    } else if (difference.treatment == AttributeTreatment::Captures) {
      if (value == 0)
        translated_.append({Plain, llvm::bitc::ATTR_KIND_NO_CAPTURE});
    } else if (const std::optional<DenormalModes> modes = decodeDenormalModes(value)) {
      addString(denormalKey, modes->general);
      if (!modes->f32.empty())
        addString(denormalF32Key, modes->f32);
    } else {
      return compose("the denormal mode {0}", value);
    }
    return "";
  }

  /// Two bits for each location, and the layout's version in the top byte. A location that the
  /// reader lacks is counted towards the one that it was split from.
  void addMemory(uint64_t kind, uint64_t value) {
    constexpr unsigned versionShift = 56, newestVersion = 2, locationBits = 12;
    const uint64_t version = value >> versionShift;
    const uint64_t locations = value & ~(~uint64_t{0} << versionShift);
    // Without the attribute a function may touch anything, which is always true.
    if (version > newestVersion || locations >> locationBits != 0)
      return;
    const auto at = [&](unsigned location) { return (locations >> 2 * location) & 3; };
    const uint64_t firstTwo = at(0) | (at(1) | at(4) | at(5)) << 2;
    if (version != 0)
      value = state_.reader < since::errnoMemory
                  ? firstTwo | (at(2) | at(3)) << 4
                  : firstTwo | at(2) << 4 | at(3) << 6 | uint64_t{1} << versionShift;
    translated_.append({Integer, kind, value});
  }

  void addString(StringRef key, StringRef value) {
    translated_.push_back(KeyAndValue);
    for (const StringRef text : {key, value}) {
      translated_.append(text.bytes_begin(), text.bytes_end());
      translated_.push_back(0);
    }
  }

  TranslationState &state_;
  llvm::SmallVector<uint64_t, 256> translated_;
};

} // namespace

void translateAttributes(BitEntry &groups, BitEntry &lists, TranslationState &state) {
  GroupTranslator translator(state);
  Gaps groupGaps;
  std::set<uint64_t> emptied;
  for (BitEntry &group : groups.children) {
    groupGaps.add(group.field(0), translator.translate(group));
    if (group.isDropped)
      emptied.insert(group.field(0));
  }
  // 0 stands for no attributes.
  uint64_t id = 0;
  for (BitEntry &list : lists.children) {
    state.attributeLists.add(++id, groupGaps.amongAny(list.fields));
    llvm::erase_if(list.fields, [&](uint64_t group) { return emptied.count(group) != 0; });
  }
}

} // namespace bcresolve
