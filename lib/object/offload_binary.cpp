// LLVM's own reader takes only the version that its release writes, and only aligned memory.
#include "object/offload_binary.h"

#include "llvm_versions/llvm_compat.h"
#include "llvm_versions/support_interface.h"
#include "search/bitcode_summary.h"
#include "translate/newer_bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

using Position = llvm::DataExtractor::Cursor;

constexpr llvm::StringLiteral offloadMagic = "\x10\xFF\x10\xAD";
constexpr unsigned newestOffloadVersion = 2;

/// An entry has two kinds and flags in 8 bytes, and then the place and the size of its strings and
/// of its image. Each string is a key's place, a value's place and, from version 2, its length.
Error readImage(llvm::DataExtractor &data, Position &cursor, unsigned version,
                std::vector<BundleEntry> &entries) {
  data.skip(cursor, 8);
  Position strings{data.getU64(cursor)};
  uint64_t left = data.getU64(cursor);
  Position image{data.getU64(cursor)};
  const StringRef contents = data.getBytes(image, data.getU64(cursor));
  StringRef triple, processor;
  for (; left > 0 && strings; --left) {
    const StringRef key = data.getData().substr(data.getU64(strings));
    StringRef value = data.getData().substr(data.getU64(strings));
    value = value.take_front(version > 1 ? data.getU64(strings) : StringRef::npos);
    // No target is longer, and a damaged file must not make each string a long search.
    value = value.take_front(256).split('\0').first;
    if (key.starts_with(StringRef("triple", sizeof "triple")))
      triple = value;
    else if (key.starts_with(StringRef("arch", sizeof "arch")))
      processor = value;
  }
  if (isRocmTriple(triple) || processor == "amdgcnspirv")
    entries.push_back({processor.empty() ? anyTarget.str() : processor.str(), contents});
  return llvm::joinErrors(strings.takeError(), image.takeError());
}

} // namespace

bool startsAsOffloadBinary(StringRef bytes) {
  return startsWith(bytes, offloadMagic);
}

Error readOffloadBinaries(StringRef bytes, std::vector<BundleEntry> &entries) {
  while (startsAsOffloadBinary(bytes)) {
    constexpr uint64_t headerSize = 32;
    const llvm::DataExtractor whole = littleEndianReader(bytes);
    Position header(offloadMagic.size());
    const unsigned version = whole.getU32(header);
    const uint64_t size = whole.getU64(header);
    const uint64_t firstEntry = whole.getU64(header);
    // In version 1 it is the size of the only entry.
    const uint64_t count = whole.getU64(header);
    if (Error error = header.takeError())
      return error;
    if (version == 0 || version > newestOffloadVersion)
      return llvm::createStringError(compose("its version, {0}, is not known", version));
    if (size < headerSize || size > bytes.size())
      return llvm::createStringError("its header gives it more bytes than it has");
    llvm::DataExtractor data = littleEndianReader(bytes.take_front(size));
    Position cursor(firstEntry);
    for (uint64_t left = version == 1 ? 1 : count; left > 0 && cursor; --left)
      if (Error error = readImage(data, cursor, version, entries))
        return llvm::joinErrors(cursor.takeError(), std::move(error));
    if (Error error = cursor.takeError())
      return error;
    bytes = bytes.substr(size).ltrim('\0');
  }
  return Error::success();
}

std::vector<std::string> offloadBinariesInBitcode(StringRef bytes) {
  std::vector<std::string> found;
  if (bytes.size() < 4 || !llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end()))
    return found;
  const auto triple = llvm::expectedToOptional(llvm::getBitcodeTargetTriple({bytes, ""}));
  if (!triple || triple->empty() || isRocmTriple(*triple))
    return found;
  const auto context = makeQuietContext();
  if (const auto host = llvm::expectedToOptional(loadTranslated(bytes, "", *context)))
    for (const llvm::GlobalVariable &variable : host->module->globals())
      if (variable.getSection() == offloadSection && variable.hasInitializer())
        if (const auto *data = llvm::dyn_cast<llvm::ConstantDataArray>(variable.getInitializer()))
          found.push_back(data->getRawDataValues().str());
  return found;
}

} // namespace bcresolve
