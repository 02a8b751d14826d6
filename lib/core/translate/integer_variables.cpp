#include "translate/integer_variables.h"

#include "search/bitcode_summary.h"
#include "translate/bitstream_tree.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace bcresolve {
namespace {

namespace bitc = llvm::bitc;

/// A module's globals and constants share one series of numbers.
struct NumberedValue {
  std::string name = {};
  /// Of a variable: one more than the number of its first value, or 0 if it has none.
  uint64_t initialiser = 0;
  std::optional<unsigned> integer = std::nullopt;
};

void addConstants(const BitEntry &block, std::vector<NumberedValue> &values) {
  for (const BitEntry &constant : block.children) {
    if (constant.isBlock || constant.isRecord(bitc::CST_CODE_SETTYPE))
      continue;
    NumberedValue &value = values.emplace_back();
    // The lowest bit is the sign, with which a single bit's "true" is -1.
    if (constant.isRecord(bitc::CST_CODE_INTEGER) || constant.isRecord(bitc::CST_CODE_NULL))
      value.integer = std::min<uint64_t>(constant.field(0) >> 1, ~0U);
  }
}

/// Without `names`, as before LLVM 5 and in the files that are generated here, a block has them.
std::vector<NumberedValue> numberValues(const BitEntry &module, std::optional<StringRef> names) {
  std::vector<NumberedValue> values;
  for (const BitEntry &entry : module.children) {
    if (entry.isRecord(bitc::MODULE_CODE_GLOBALVAR))
      values.push_back({names ? names->substr(entry.field(0), entry.field(1)).str() : "",
                        entry.field(names ? 4 : 2)});
    else if (entry.isRecord(bitc::MODULE_CODE_FUNCTION) || entry.isRecord(bitc::MODULE_CODE_ALIAS))
      values.emplace_back();
    else if (entry.isBlock && entry.code == bitc::CONSTANTS_BLOCK_ID)
      addConstants(entry, values);
    else if (entry.isBlock && entry.code == bitc::VALUE_SYMTAB_BLOCK_ID && !names)
      for (const BitEntry &name : entry.children)
        if (name.isRecord(bitc::VST_CODE_ENTRY) && !name.fields.empty() &&
            name.field(0) < values.size())
          values[name.field(0)].name = name.text().substr(1);
  }
  return values;
}

} // namespace

Expected<llvm::StringMap<unsigned>> readIntegerVariables(StringRef bitcode, StringRef path) {
  auto file = llvm::expectedToOptional(readBitstream(bitcode));
  const BitEntry *module = file ? file->findBlock(bitc::MODULE_BLOCK_ID) : nullptr;
  if (!module)
    return damagedLibrary(path, "its bitcode is cut short or corrupt");
  std::optional<StringRef> names;
  if (const BitEntry *table = file->findBlock(bitc::STRTAB_BLOCK_ID))
    for (const BitEntry &entry : table->children)
      if (entry.blob)
        names = *entry.blob;
  const std::vector<NumberedValue> values = numberValues(*module, names);
  llvm::StringMap<unsigned> variables;
  for (const NumberedValue &value : values)
    if (value.initialiser > 0 && value.initialiser <= values.size())
      if (const std::optional<unsigned> integer = values[value.initialiser - 1].integer)
        variables[value.name] = *integer;
  return variables;
}

} // namespace bcresolve
