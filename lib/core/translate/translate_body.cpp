#include "translate/translation_state.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>

namespace bcresolve {
namespace {

using namespace llvm::bitc;

/// The fields of an instruction's record, a letter for each:
///   v  a value, counted back from this instruction
///   V  the same, followed by its type if it is defined later
///   s  the same as v, with a sign in the lowest bit
///   a  a value by its own number
///   t  a type
///   .  anything else
/// A record may end early. It may go on only if there is a part that repeats.
struct Layout {
  unsigned code;
  bool givesValue;
  StringRef start;
  StringRef repeated = "";
};

/// Not those for exceptions and indirect branches, which no code for a GPU has.
const Layout *findLayout(unsigned code) {
  static constexpr Layout layouts[] = {
      {FUNC_CODE_INST_BINOP, true, "Vv.."},
      {FUNC_CODE_INST_CAST, true, "Vt.."},
      {FUNC_CODE_INST_CMP2, true, "Vv.."},
      {FUNC_CODE_INST_BR, false, "..v"},
      {FUNC_CODE_INST_VSELECT, true, "VvV."},
      {FUNC_CODE_INST_LOAD, true, "Vt.."},
      {FUNC_CODE_INST_STORE, false, "VV.."},
      {FUNC_CODE_INST_GEP, true, ".t", "V"},
      {FUNC_CODE_INST_PHI, true, "t", "s."},
      {FUNC_CODE_INST_RET, false, "V"},
      {FUNC_CODE_INST_UNOP, true, "V.."},
      {FUNC_CODE_INST_EXTRACTELT, true, "VV"},
      {FUNC_CODE_INST_INSERTELT, true, "VvV"},
      {FUNC_CODE_INST_SHUFFLEVEC, true, "VvV"},
      {FUNC_CODE_INST_EXTRACTVAL, true, "V", "."},
      {FUNC_CODE_INST_INSERTVAL, true, "VV", "."},
      {FUNC_CODE_INST_SWITCH, false, "tv.", "a."},
      {FUNC_CODE_INST_UNREACHABLE, false, ""},
      {FUNC_CODE_INST_ALLOCA, true, "tta.."},
      {FUNC_CODE_INST_LOADATOMIC, true, "Vt...."},
      {FUNC_CODE_INST_STOREATOMIC, false, "VV...."},
      {FUNC_CODE_INST_CMPXCHG, true, "VVv......"},
      {FUNC_CODE_INST_ATOMICRMW, true, "VV....."},
      {FUNC_CODE_INST_FENCE, false, ".."},
      {FUNC_CODE_INST_FREEZE, true, "V"},
      {FUNC_CODE_INST_VAARG, true, "tvt"},
  };
  const Layout *found =
      llvm::find_if(layouts, [&](const Layout &each) { return each.code == code; });
  return found == std::end(layouts) ? nullptr : found;
}

bool isDebugRecord(unsigned code) {
  return code == FUNC_CODE_DEBUG_LOC || code == FUNC_CODE_DEBUG_LOC_AGAIN ||
         (code >= later::firstDebugRecord && code <= later::lastDebugRecord);
}

class BodyTranslator {
public:
  BodyTranslator(size_t parameterCount, TranslationState &state)
      : state_(state), nextValue_(state.valueCount + parameterCount) {}

  Gap translate(BitEntry &body) {
    for (BitEntry &entry : body.children) {
      if (entry.isBlock)
        translateBlock(entry);
      else
        translateRecord(entry);
      if (!gap_.empty())
        break;
    }
    state_.constants.forgetFrom(state_.valueCount);
    return gap_;
  }

private:
  void note(Gap gap) {
    if (gap_.empty())
      gap_ = std::move(gap);
  }

  void translateBlock(BitEntry &block) {
    if (block.code == CONSTANTS_BLOCK_ID)
      note(translateConstants(block, nextValue_, state_));
    else if (block.code == METADATA_BLOCK_ID)
      note(translateMetadata(block, state_));
    else if (block.code == METADATA_ATTACHMENT_ID)
      for (BitEntry &attachment : block.children)
        translateAttachment(attachment);
    else if (block.code == USELIST_BLOCK_ID)
      block.isDropped = true;
    else if (block.code != VALUE_SYMTAB_BLOCK_ID)
      note(compose("block {0}", block.code));
  }

  /// One for an instruction starts with its position, and so has an odd length.
  void translateAttachment(BitEntry &attachment) {
    const size_t first = attachment.fields.size() % 2;
    if (first == 1) {
      uint64_t &position = attachment.fields[0];
      attachment.isDropped = llvm::is_contained(droppedInstructions_, position);
      position -= llvm::lower_bound(droppedInstructions_, position) - droppedInstructions_.begin();
    }
    dropDebugAttachments(attachment, first, state_);
  }

  void translateRecord(BitEntry &record) {
    if (record.code == FUNC_CODE_DECLAREBLOCKS)
      return;
    if (isDebugRecord(record.code)) {
      if (!state_.keepsDebugInfo)
        state_.drop(record);
      else if (record.code > state_.vocabulary.debugRecord)
        note(compose("debug record {0}", record.code));
      return;
    }
    if (record.code == FUNC_CODE_OPERAND_BUNDLE) {
      checkOperands(record, {record.code, false, ".", "V"});
      return;
    }
    if (record.code == FUNC_CODE_INST_CALL) {
      translateCall(record);
    } else if (const Layout *layout = findLayout(record.code)) {
      translateOperation(record, checkOperands(record, *layout));
      nextValue_ += layout->givesValue;
    } else {
      note(compose("instruction record {0}", record.code));
    }
    ++position_;
  }

  /// Distances are unsigned 32-bit numbers, which wrap for a value that is defined later.
  uint64_t valueAt(uint64_t distance) const { return static_cast<uint32_t>(nextValue_ - distance); }

  /// Gives the index of the field after the last value or type.
  size_t checkOperands(const BitEntry &record, const Layout &layout) {
    size_t end = 0;
    StringRef letters = layout.start;
    for (size_t index = 0; index < record.fields.size(); ++index) {
      if (letters.empty())
        letters = layout.repeated;
      if (letters.empty()) {
        note(compose("a longer form of instruction record {0}", record.code));
        break;
      }
      const char letter = letters.front();
      letters = letters.drop_front();
      const uint64_t field = record.fields[index];
      if (letter == '.')
        continue;
      if (letter == 't')
        note(state_.types.at(field));
      else if (letter == 'a')
        note(state_.constants.at(field));
      else if (letter == 's')
        note(field & 1 ? "" : state_.constants.at(valueAt(field >> 1)));
      else
        note(state_.constants.at(valueAt(field)));
      index += letter == 'V' && valueAt(field) >= nextValue_;
      end = index + 1;
    }
    return end;
  }

  /// Flags only permit optimisations, so the instruction means the same without them.
  void keepFlags(BitEntry &record, size_t index, uint64_t kept) {
    if (index >= record.fields.size() || (kept != 0 && (record.fields[index] & ~kept) == 0))
      return;
    record.fields[index] &= kept;
    if (record.fields[index] == 0)
      record.fields.pop_back();
    state_.changed = true;
  }

  void translateCast(BitEntry &record, size_t index) {
    constexpr uint64_t notNegative = 1;
    const uint64_t operation = record.field(index);
    if (operation == CAST_FPTRUNC || operation == CAST_FPEXT) {
      if (state_.reader < since::flagsOnFloatResize)
        keepFlags(record, index + 1, 0);
    } else if (operation == CAST_UITOFP || operation == CAST_SITOFP) {
      if (state_.reader < since::flagsOnIntegerToFloat)
        keepFlags(record, index + 1, operation == CAST_UITOFP ? notNegative : 0);
    } else if (operation > state_.vocabulary.cast && operation == later::castPointerToAddress) {
      // The same number, with fewer promises about what is done with it.
      record.fields[index] = CAST_PTRTOINT;
      state_.changed = true;
    } else if (operation > state_.vocabulary.cast) {
      note(compose("cast operation {0}", operation));
    }
  }

  /// `index` is that of the field that says which operation it is.
  void translateOperation(BitEntry &record, size_t index) {
    constexpr uint64_t firstIntegerPredicate = 32, lastPredicate = 41;
    const uint64_t operation = record.field(index);
    const auto allow = [&](uint64_t highest, const char *kind) {
      if (operation > highest)
        note(compose("{0} {1}", kind, operation));
    };
    switch (record.code) {
    case FUNC_CODE_INST_CAST:
      return translateCast(record, index);
    case FUNC_CODE_INST_CMP2:
      if (operation >= firstIntegerPredicate && state_.reader < since::sameSignFlag)
        keepFlags(record, index + 1, 0);
      return allow(lastPredicate, "comparison");
    case FUNC_CODE_INST_BINOP:
      return allow(BINOP_XOR, "binary operation");
    case FUNC_CODE_INST_UNOP:
      return allow(UNOP_FNEG, "unary operation");
    case FUNC_CODE_INST_ATOMICRMW:
      return allow(state_.vocabulary.atomicUpdate, "atomic operation");
    default:
      return;
    }
  }

  void translateCall(BitEntry &record) {
    const bool hasFlags = (record.field(1) >> CALL_FMF & 1) != 0;
    const size_t type = hasFlags ? 3 : 2;
    note(state_.attributeLists.at(record.field(0)));
    if (record.field(1) >> (CALL_FMF + 1) != 0)
      note("a new kind of call");
    checkOperands(record, {record.code, false, hasFlags ? "...tV" : "..tV", "v"});
    if (state_.signatures[record.field(type)].returnsValue) {
      ++nextValue_;
    } else if (state_.droppedCallees.count(valueAt(record.field(type + 1)))) {
      state_.drop(record);
      droppedInstructions_.push_back(position_);
    }
  }

  TranslationState &state_;
  uint64_t nextValue_;
  /// Among the instructions as the file has them.
  uint64_t position_ = 0;
  std::vector<uint64_t> droppedInstructions_;
  Gap gap_;
};

} // namespace

Gap translateBody(BitEntry &block, size_t parameterCount, TranslationState &state) {
  return BodyTranslator(parameterCount, state).translate(block);
}

} // namespace bcresolve
