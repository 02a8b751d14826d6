// Types, constants and metadata are numbered by their position, so one that cannot be translated
// gives way to a stand-in, and whatever refers to it inherits its gap.
#include "translate/translation_state.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/LLVMContext.h>

namespace bcresolve {
namespace {

using namespace llvm::bitc;
using Fields = ArrayRef<uint64_t>;

Fields containedTypes(const BitEntry &type) {
  const Fields rest = Fields(type.fields).drop_front(type.fields.empty() ? 0 : 1);
  switch (type.code) {
  case TYPE_CODE_FUNCTION:
  case TYPE_CODE_STRUCT_ANON:
  case TYPE_CODE_STRUCT_NAMED:
    return rest;
  case TYPE_CODE_ARRAY:
  case TYPE_CODE_VECTOR:
    return rest.take_front();
  case later::targetType:
    return rest.take_front(type.field(0));
  default:
    return {};
  }
}

bool holdsOnlyData(const BitEntry &constant) {
  return llvm::is_contained<unsigned>(
      {CST_CODE_NULL, CST_CODE_UNDEF, CST_CODE_POISON, CST_CODE_INTEGER, CST_CODE_WIDE_INTEGER,
       CST_CODE_FLOAT, CST_CODE_STRING, CST_CODE_CSTRING, CST_CODE_DATA, CST_CODE_INLINEASM},
      constant.code);
}

Gap gapIn(const BitEntry &constant, uint64_t type, const TranslationState &state) {
  if (Gap gap = state.types.at(type); !gap.empty())
    return gap;
  // LLVM's own reader would make undef of it.
  if (constant.code > state.vocabulary.constant)
    return compose("constant record {0}", constant.code);
  if (constant.code == CST_CODE_CE_CAST && constant.field(0) > state.vocabulary.cast)
    return compose("cast operation {0}", constant.field(0));
  if (holdsOnlyData(constant))
    return "";
  // An expression mixes types and values, and to take any field for either errs on the safe side.
  const Gap gap = state.constants.amongAny(constant.fields);
  return gap.empty() && constant.code != CST_CODE_AGGREGATE ? state.types.amongAny(constant.fields)
                                                            : gap;
}

bool isDebugNode(unsigned code) {
  const unsigned newest = std::end(vocabularies)[-1].metadata;
  return code <= newest &&
         !llvm::is_contained<unsigned>(
             {METADATA_STRING_OLD, METADATA_VALUE, METADATA_NODE, METADATA_NAME,
              METADATA_DISTINCT_NODE, METADATA_KIND, METADATA_NAMED_NODE, METADATA_STRINGS,
              METADATA_GLOBAL_DECL_ATTACHMENT, METADATA_INDEX_OFFSET, METADATA_INDEX},
             code);
}

} // namespace

void translateTypes(BitEntry &block, TranslationState &state) {
  std::optional<uint64_t> voidType;
  uint64_t id = 0;
  for (BitEntry &type : block.children) {
    if (type.isRecord(TYPE_CODE_NUMENTRY) || type.isRecord(TYPE_CODE_STRUCT_NAME))
      continue;
    state.types.add(id, state.types.amongAny(containedTypes(type)));
    if (type.code > state.vocabulary.type) {
      state.types.add(id, compose("type record {0}", type.code));
      type = {TYPE_CODE_INTEGER, false, false, {8}};
      state.changed = true;
    } else if (type.code == TYPE_CODE_VOID) {
      voidType = id;
    } else if (type.code == TYPE_CODE_FUNCTION && type.fields.size() >= 2) {
      state.signatures[id] = {type.fields[1] != voidType, type.fields.size() - 2};
    }
    ++id;
  }
}

Gap translateConstants(BitEntry &block, uint64_t &nextValue, TranslationState &state) {
  const uint64_t firstValue = nextValue;
  Gap first;
  // A constant may refer to a later one.
  for (bool foundMore = true; std::exchange(foundMore, false);) {
    nextValue = firstValue;
    uint64_t type = 0;
    for (BitEntry &constant : block.children) {
      if (constant.isRecord(CST_CODE_SETTYPE)) {
        type = constant.field(0);
      } else if (const Gap gap = gapIn(constant, type, state);
                 state.constants.add(nextValue++, gap)) {
        constant = {CST_CODE_POISON};
        foundMore = state.changed = true;
        first = first.empty() ? gap : first;
      }
    }
  }
  return first;
}

Gap translateMetadata(BitEntry &block, TranslationState &state) {
  bool dropsNamedNode = false;
  for (BitEntry &record : block.children) {
    if (record.isRecord(METADATA_INDEX_OFFSET) || record.isRecord(METADATA_INDEX)) {
      record.isDropped = true;
    } else if (!state.keepsDebugInfo && isDebugNode(record.code)) {
      record = {METADATA_NODE};
      state.changed = true;
    } else if (record.code > state.vocabulary.metadata) {
      return compose("metadata record {0}", record.code);
    } else if (record.isRecord(METADATA_VALUE)) {
      if (Gap gap = state.constants.at(record.field(1)); !gap.empty())
        return gap;
    } else if (record.isRecord(METADATA_GLOBAL_DECL_ATTACHMENT)) {
      dropDebugAttachments(record, 1, state);
    } else if (std::exchange(dropsNamedNode, false)) {
      state.drop(record);
    } else if (!state.keepsDebugInfo && record.isRecord(METADATA_NAME) &&
               record.text() == "llvm.dbg.cu") {
      state.drop(record);
      dropsNamedNode = true;
    }
  }
  return "";
}

void dropDebugAttachments(BitEntry &record, size_t first, TranslationState &state) {
  if (state.keepsDebugInfo)
    return;
  for (size_t index = first; index + 1 < record.fields.size();) {
    const uint64_t kind = record.fields[index];
    if (kind != llvm::LLVMContext::MD_dbg && kind != later::assignmentIdMetadata) {
      index += 2;
      continue;
    }
    record.fields.erase(record.fields.begin() + index, record.fields.begin() + index + 2);
    state.changed = true;
  }
  record.isDropped |= record.fields.size() <= first;
}

} // namespace bcresolve
