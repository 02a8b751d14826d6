#include "translate/newer_bitcode.h"

#include "llvm_versions/llvm_compat.h"
#include "search/bitcode_summary.h"
#include "translate/intrinsic_names.h"
#include "translate/translation_state.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/CallingConv.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

using namespace llvm::bitc;

/// Where a function's, a variable's or an alias's record has what.
enum Field : size_t {
  NameOffset = 0,
  NameSize = 1,
  ValueType = 2,
  CallingConvention = 3,
  IsDeclaration = 4,
  /// The number of the value plus one, or 0.
  Initialiser = 4,
  Aliasee = 4,
  Linkage = 5,
  FunctionAttributes = 6,
  Prologue = 12,
  VariableComdat = 13,
  FunctionComdat = 14,
  VariableAttributes = 14,
  Prefix = 15,
  Personality = 16,
  KnownVariableFields = 20,
  /// The last is a preferred alignment, which a reader may ignore.
  KnownFunctionFields = 22
};

enum LinkageCode : uint64_t {
  External = 0,
  Internal = 3,
  Private = 9,
  AvailableExternally = 12,
  LinkOnceAny = 18,
  LinkOnceOdr = 19
};

struct Purpose {
  unsigned reader;
  DebugInfo debugInfo;
  bool isForAnotherProgram;
};

class ModuleTranslator {
public:
  ModuleTranslator(BitEntry &module, std::string &names, const Purpose &purpose)
      : module_(module), names_(names),
        state_{purpose.reader, purpose.debugInfo == DebugInfo::Keep,
               purpose.isForAnotherProgram && purpose.reader < since::chipInTriple} {}

  /// Gives a gap that no part of the module can do without.
  Gap translate() {
    if (BitEntry *types = module_.findBlock(TYPE_BLOCK_ID_NEW))
      translateTypes(*types, state_);
    BitEntry *groups = module_.findBlock(PARAMATTR_GROUP_BLOCK_ID);
    if (BitEntry *lists = module_.findBlock(PARAMATTR_BLOCK_ID); groups && lists)
      translateAttributes(*groups, *lists, state_);
    for (BitEntry &entry : module_.children)
      if (Gap gap = entry.isBlock ? translateBlock(entry) : translateRecord(entry); !gap.empty())
        return gap;
    // Aliases come last, so by then each knows whether its aliasee has lost its definition.
    for (uint64_t id = 0; id < globals_.size(); ++id) {
      Global &global = globals_[id];
      if (global.gap.empty())
        global.gap = gapInRecord(*global.record);
      if (global.gap.empty())
        continue;
      if (!undefine(id))
        return global.gap;
    }
    return "";
  }

  bool changed() const { return state_.changed; }
  llvm::StringMap<Untranslated> takeUntranslated() { return std::move(untranslated_); }

private:
  struct Global {
    BitEntry *record;
    BitEntry *body = nullptr;
    Gap gap = {};
  };

  StringRef nameOf(const BitEntry &global) const {
    return StringRef(names_).substr(global.field(NameOffset), global.field(NameSize));
  }

  void rename(BitEntry &global, const std::string &name) {
    global.fields[NameOffset] = names_.size();
    global.fields[NameSize] = name.size();
    names_ += name;
    state_.changed = true;
  }

  void replaceText(BitEntry &record, StringRef text) {
    state_.changed |= record.text() != text;
    record.setText(text);
  }

  Gap addGlobal(BitEntry &record) {
    if (record.fields.size() <= Linkage || state_.valueCount != globals_.size())
      return compose("a new form of module record {0}", record.code);
    const bool isFunction = record.code == MODULE_CODE_FUNCTION;
    if (isFunction && record.field(IsDeclaration) == 0)
      awaitingBodies_.push_back(globals_.size());
    // These only help the optimiser, and an earlier reader wants a size that they no longer give.
    if (isFunction && state_.reader < since::unsizedLifetimeMarkers &&
        startsWith(nameOf(record), "llvm.lifetime.") &&
        state_.signatures[record.field(ValueType)].parameterCount == 1) {
      state_.droppedCallees.insert(globals_.size());
      rename(record, "unused." + nameOf(record).str());
    }
    if (isFunction && state_.reader <= LLVM_VERSION_MAJOR && isMistakenForIntrinsic(nameOf(record)))
      rename(record, disguiseIntrinsic(nameOf(record)));
    globals_.push_back({&record});
    ++state_.valueCount;
    return "";
  }

  Gap translateRecord(BitEntry &record) {
    switch (record.code) {
    case MODULE_CODE_GLOBALVAR:
    case MODULE_CODE_FUNCTION:
    case MODULE_CODE_ALIAS:
    case MODULE_CODE_IFUNC:
      return addGlobal(record);
    case MODULE_CODE_TRIPLE:
      if (state_.respellsTarget && startsWith(record.text(), "amdgpu"))
        replaceText(record, hsaTriple);
      return "";
    case MODULE_CODE_DATALAYOUT:
      if (state_.respellsTarget)
        replaceText(record, amdgpuDataLayoutOf(state_.reader));
      return "";
    case MODULE_CODE_VSTOFFSET:
    case MODULE_CODE_HASH:
    case later::moduleGuidList:
      record.isDropped = true;
      return "";
    case MODULE_CODE_VERSION:
      return record.field(0) == 2 ? "" : compose("version {0} of the format", record.field(0));
    default:
      return record.code > MODULE_CODE_IFUNC ? compose("module record {0}", record.code) : "";
    }
  }

  Gap translateBlock(BitEntry &block) {
    switch (block.code) {
    case CONSTANTS_BLOCK_ID:
      translateConstants(block, state_.valueCount, state_);
      return "";
    case METADATA_BLOCK_ID:
      return translateMetadata(block, state_);
    case FUNCTION_BLOCK_ID: {
      if (bodyCount_ == awaitingBodies_.size())
        return "a body that belongs to no function";
      Global &function = globals_[awaitingBodies_[bodyCount_++]];
      const auto &signature = state_.signatures[function.record->field(ValueType)];
      function.body = &block;
      function.gap = translateBody(block, signature.parameterCount, state_);
      return "";
    }
    // Indexes into the file, which the reader can do without.
    case VALUE_SYMTAB_BLOCK_ID:
    case USELIST_BLOCK_ID:
    case GLOBALVAL_SUMMARY_BLOCK_ID:
    case FULL_LTO_GLOBALVAL_SUMMARY_BLOCK_ID:
      block.isDropped = true;
      return "";
    default:
      return block.code > SYNC_SCOPE_NAMES_BLOCK_ID ? compose("block {0}", block.code) : "";
    }
  }

  Gap gapInRecord(const BitEntry &record) const {
    if (record.code == MODULE_CODE_ALIAS || record.code == MODULE_CODE_IFUNC) {
      const uint64_t aliasee = record.field(Aliasee);
      return aliasee < globals_.size() ? globals_[aliasee].gap : state_.constants.at(aliasee);
    }
    const bool isFunction = record.code == MODULE_CODE_FUNCTION;
    // The reader gives an intrinsic its own attributes, and each call of one has been checked.
    if (isFunction && startsWith(nameOf(record), "llvm."))
      return "";
    for (size_t index = isFunction ? KnownFunctionFields : KnownVariableFields;
         index < record.fields.size(); ++index)
      if (record.fields[index] != 0)
        return compose("field {0} of module record {1}", index, record.code);
    if (isFunction && record.field(CallingConvention) > state_.vocabulary.callingConvention)
      return compose("calling convention {0}", record.field(CallingConvention));
    for (const Gap &gap :
         {state_.types.at(record.field(ValueType)),
          state_.attributeLists.at(
              record.field(isFunction ? FunctionAttributes : VariableAttributes)),
          state_.constants.at(record.field(isFunction ? Prologue : Initialiser) - 1),
          isFunction ? state_.constants.at(record.field(Prefix) - 1) : ""})
      if (!gap.empty())
        return gap;
    return "";
  }

  /// Leaves a declaration in the global's place. False if it is of a kind that cannot be declared.
  bool undefine(uint64_t id) {
    const Global &global = globals_[id];
    BitEntry &record = *global.record;
    std::string name = nameOf(record).str();
    const uint64_t linkage = record.field(Linkage);
    const bool isAlias = record.code == MODULE_CODE_ALIAS;
    if (record.code == MODULE_CODE_IFUNC || startsWith(name, "llvm.") ||
        (isAlias && record.field(Aliasee) >= id))
      return false;
    const bool isDefined =
        isAlias || (record.code == MODULE_CODE_FUNCTION ? record.field(IsDeclaration) == 0
                                                        : record.field(Initialiser) != 0);
    if (isAlias)
      record = *globals_[record.field(Aliasee)].record;
    const bool isFunction = record.code == MODULE_CODE_FUNCTION;
    const bool isLocal = linkage == Internal || linkage == Private;
    const bool isKernel =
        isFunction && record.field(CallingConvention) == llvm::CallingConv::AMDGPU_KERNEL;
    const bool isDiscardable = isLocal || linkage == LinkOnceAny || linkage == LinkOnceOdr ||
                               linkage == AvailableExternally;

    // A name that was private must not meet another module's.
    if (isLocal || name.empty())
      name += compose(".untranslated.{0}", id);
    rename(record, name);
    record.fields.resize(isFunction ? KnownFunctionFields : KnownVariableFields);
    record.fields[Linkage] = External;
    if (isFunction) {
      record.fields[IsDeclaration] = 1;
      for (const Field field : {Prologue, FunctionComdat, Prefix, Personality})
        record.fields[field] = 0;
    } else {
      record.fields[Initialiser] = record.fields[VariableComdat] = 0;
    }
    if (global.body)
      global.body->isDropped = true;
    untranslated_[name] = {
        compose("uses {0}, which is newer than LLVM {1}", global.gap, state_.reader),
        isDefined && !isLocal, isDefined && (isKernel || !isDiscardable)};
    return true;
  }

  BitEntry &module_;
  std::string &names_;
  TranslationState state_;
  /// By their numbers as values.
  std::vector<Global> globals_;
  std::vector<uint64_t> awaitingBodies_;
  size_t bodyCount_ = 0;
  llvm::StringMap<Untranslated> untranslated_;
};

struct Translation {
  /// Nothing if the reader can take the file as it is.
  std::optional<std::string> bitcode;
  llvm::StringMap<Untranslated> untranslated;
};

Error damaged(StringRef path, const std::string &cause) {
  Diagnostic error = takeDiagnostic(damagedLibrary(path, "LLVM cannot read its bitcode"));
  error.notes.push_back({"reason", cause});
  return fail(std::move(error));
}

StringRef withoutWrapper(StringRef bitcode) {
  constexpr size_t wrapperSize = 20;
  const unsigned char *start = bitcode.bytes_begin();
  const unsigned char *end = bitcode.bytes_end();
  if (bitcode.size() < wrapperSize || !llvm::isBitcodeWrapper(start, end) ||
      llvm::SkipBitcodeWrapperHeader(start, end, /*VerifyBufferSize=*/true))
    return bitcode;
  return {reinterpret_cast<const char *>(start), static_cast<size_t>(end - start)};
}

Expected<Translation> translate(StringRef bitcode, StringRef path, const Purpose &purpose) {
  Expected<BitEntry> file = readBitstream(withoutWrapper(bitcode));
  if (!file)
    return damaged(path, llvm::toString(file.takeError()));
  BitEntry *module = file->findBlock(MODULE_BLOCK_ID);
  BitEntry *table = file->findBlock(STRTAB_BLOCK_ID);
  if (!module || !table || table->children.empty())
    return damaged(path, "its bitcode is cut short");
  std::optional<std::string> &names = table->children.front().blob;
  if (!names)
    return damaged(path, "its bitcode has no names");
  // A summary of the symbols, which is made again by whoever wants one.
  if (BitEntry *symbols = file->findBlock(SYMTAB_BLOCK_ID))
    symbols->isDropped = true;

  ModuleTranslator translator(*module, *names, purpose);
  if (const Gap gap = translator.translate(); !gap.empty())
    return tooNewFor(purpose.reader, producerOf(bitcode), path, "it uses " + gap);
  if (!translator.changed())
    return Translation();
  return Translation{writeBitstream(*file), translator.takeUntranslated()};
}

Expected<LazyModule> load(StringRef bitcode, StringRef path, llvm::LLVMContext &context,
                          Translation translation) {
  LazyModule loaded{nullptr, nullptr, std::move(translation.untranslated)};
  if (translation.bitcode) {
    loaded.translation = std::make_unique<std::string>(std::move(*translation.bitcode));
    bitcode = *loaded.translation;
  }
  if (Error error =
          loadLazily({bitcode, path}, context, &loaded.dataLayout).moveInto(loaded.module)) {
    const std::string cause = llvm::toString(std::move(error));
    const unsigned producer = producerOf(bitcode);
    return producer > LLVM_VERSION_MAJOR ? tooNewFor(LLVM_VERSION_MAJOR, producer, path, cause)
                                         : damaged(path, cause);
  }
  return loaded;
}

} // namespace

Expected<LazyModule> loadTranslated(StringRef bitcode, StringRef path, llvm::LLVMContext &context,
                                    DebugInfo debugInfo) {
  const Purpose purpose{LLVM_VERSION_MAJOR, debugInfo, /*isForAnotherProgram=*/false};
  if (purpose.reader < oldestTranslatedReader)
    return load(bitcode, path, context, {});
  if (producerOf(bitcode) > purpose.reader) {
    Expected<Translation> translation = translate(bitcode, path, purpose);
    if (!translation)
      return translation.takeError();
    return load(bitcode, path, context, std::move(*translation));
  }
  Expected<LazyModule> plain = load(bitcode, path, context, {});
  // Until the bodies are read, a renamed intrinsic is still there under its own name too.
  const auto isMistaken = [](const llvm::Function &each) {
    return each.isIntrinsic() && isMistakenForIntrinsic(each.getName());
  };
  if (plain && llvm::none_of(*plain->module, isMistaken))
    return plain;
  // A vendor's branch may hold more than its number says. But what is unknown here is damage.
  auto translation = llvm::expectedToOptional(translate(bitcode, path, purpose));
  if (!translation || !translation->bitcode || (!plain && !translation->untranslated.empty()))
    return plain;
  llvm::consumeError(plain.takeError());
  return load(bitcode, path, context, std::move(*translation));
}

Expected<std::optional<std::string>> translatedFor(unsigned reader, StringRef bitcode,
                                                   StringRef path) {
  const unsigned producer = producerOf(bitcode);
  if (producer <= reader)
    return std::optional<std::string>();
  if (reader < oldestTranslatedReader)
    return tooNewFor(reader, producer, path, "");
  Expected<Translation> translation =
      translate(bitcode, path, {reader, DebugInfo::Drop, /*isForAnotherProgram=*/true});
  if (!translation)
    return translation.takeError();
  return std::move(translation->bitcode);
}

unsigned producerOf(StringRef bitcode) {
  const auto producer = llvm::expectedToOptional(llvm::getBitcodeProducerString({bitcode, ""}));
  return producer ? majorVersionIn(*producer) : 0;
}

Error tooNewFor(unsigned reader, unsigned producer, StringRef file, StringRef cause) {
  std::vector<Note> notes = {{"file", file.str()}};
  if (!cause.empty())
    notes.insert(notes.begin(), {"reason", cause.str()});
  return fail(BCR_ERROR_INCOMPATIBLE_LLVM,
              compose("the device libraries were written by LLVM {0}, which LLVM {1} cannot read",
                      producer, reader),
              compose("install device libraries built by LLVM {0} or earlier beside these,\nor use "
                      "a compiler built on LLVM {1} or later",
                      reader, producer),
              std::move(notes));
}

} // namespace bcresolve
