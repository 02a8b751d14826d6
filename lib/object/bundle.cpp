// After the magic text come 64-bit numbers: the count of entries, and for each its offset, its size
// and the length of its ID, which follows them.
#include "object/bundle.h"

#include "llvm_versions/support_interface.h"
#include "object/code_object.h"
#include "object/kpack.h"
#include "object/offload_binary.h"
#include "support/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Object/OffloadBundle.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/EndianStream.h>

namespace bcresolve {
namespace {

using Compressed = llvm::object::CompressedOffloadBundle;

constexpr llvm::StringLiteral magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr llvm::StringLiteral compressedMagic = "CCOB";
constexpr llvm::StringLiteral programSection = ".hip_fatbin";

Expected<std::unique_ptr<llvm::MemoryBuffer>> decompress(StringRef bytes) {
  auto header = Compressed::CompressedBundleHeader::tryParse(bytes);
  if (!header)
    return header.takeError();
  if (header->FileSize.value_or(0) > bytes.size())
    return llvm::createStringError("its header gives it more bytes than it has");
  if (header->UncompressedFileSize > System::maxFileSize)
    return llvm::createStringError("it would be larger than 1 GiB once decompressed");
  // The header's own length is at most this, and LLVM subtracts it from the size unchecked.
  constexpr size_t longestHeader = 32;
  if (header->FileSize.value_or(bytes.size()) < longestHeader)
    return llvm::createStringError("it has nothing after its header");
  return Compressed::decompress(*llvm::MemoryBuffer::getMemBuffer(bytes, "", false));
}

/// Takes "hipv4-amdgcn-amd-amdhsa--gfx90a"; nothing for the host's entry or another GPU's.
std::optional<std::string> targetIn(StringRef id) {
  StringRef target = id.split("-amd-amdhsa-").second;
  target.consume_front("unknown");
  target.consume_front("-");
  return target.empty() ? std::nullopt : std::optional(target.str());
}

/// Gives the bundle's length.
Expected<uint64_t> readEntries(StringRef bytes, std::vector<BundleEntry> &entries) {
  if (!startsWith(bytes, magic))
    return llvm::createStringError("what it has compressed is no bundle");
  llvm::DataExtractor data = littleEndianReader(bytes);
  llvm::DataExtractor::Cursor cursor(magic.size());
  uint64_t end = magic.size();
  for (uint64_t left = data.getU64(cursor); left > 0 && cursor; --left) {
    const uint64_t offset = data.getU64(cursor);
    const uint64_t size = data.getU64(cursor);
    const StringRef id = data.getBytes(cursor, data.getU64(cursor));
    if (cursor && (offset > bytes.size() || size > bytes.size() - offset))
      return llvm::createStringError(compose("the entry {0} lies past its end", quote(id)));
    end = std::max(end, offset + size);
    if (std::optional<std::string> target = targetIn(id))
      entries.push_back({std::move(*target), bytes.substr(offset, size)});
  }
  if (Error error = cursor.takeError())
    return error;
  return end;
}

bool startsAsBundle(StringRef bytes) {
  return startsWith(bytes, magic) || startsWith(bytes, compressedMagic);
}

/// A linker joins the bundles of a program's source files, with zeros between them.
Error readSeries(Bundle &bundle, StringRef bytes) {
  while (startsAsBundle(bytes)) {
    const bool isCompressed = startsWith(bytes, compressedMagic);
    if (isCompressed)
      if (Error error = decompress(bytes).moveInto(bundle.decompressed.emplace_back()))
        return error;
    uint64_t length = 0;
    if (Error error = readEntries(isCompressed ? bundle.decompressed.back()->getBuffer() : bytes,
                                  bundle.entries)
                          .moveInto(length))
      return error;
    if (isCompressed) {
      const auto header = llvm::cantFail(Compressed::CompressedBundleHeader::tryParse(bytes));
      length = header.FileSize.value_or(bytes.size());
      bundle.compressionVersion = std::max(bundle.compressionVersion, header.Version);
    }
    bytes = bytes.substr(length).ltrim('\0');
  }
  return readOffloadBinaries(bytes, bundle.entries);
}

/// The names and contents of the sections in which clang puts GPU code into a host's file.
std::vector<std::pair<StringRef, StringRef>> gpuSections(StringRef bytes) {
  std::vector<std::pair<StringRef, StringRef>> found;
  const auto file = isHostFile(bytes)
                        ? llvm::expectedToOptional(llvm::object::ELF64LEFile::create(bytes))
                        : std::nullopt;
  const auto sections = file ? llvm::expectedToOptional(file->sections()) : std::nullopt;
  for (const auto &section : sections.value_or(llvm::object::ELF64LEFile::Elf_Shdr_Range())) {
    const StringRef name = llvm::expectedToOptional(file->getSectionName(section)).value_or("");
    if (!isOneOf(name, {programSection, offloadSection, kpackSection}) && !startsWith(name, magic))
      continue;
    if (section.sh_type == llvm::ELF::SHT_NOBITS)
      found.emplace_back(name, "");
    else if (const auto contents = llvm::expectedToOptional(file->getSectionContents(section)))
      found.emplace_back(name, llvm::toStringRef(*contents));
  }
  return found;
}

Error readInto(Bundle &bundle, StringRef bytes) {
  for (const auto &[name, contents] : gpuSections(bytes)) {
    std::optional<std::string> target = targetIn(name);
    if (contents.empty())
      bundle.isHollow = true;
    else if (target)
      bundle.entries.push_back({std::move(*target), contents});
    else if (Error error = name == kpackSection
                               ? readKpackPaths(contents).moveInto(bundle.kpackPaths)
                               : readSeries(bundle, contents))
      return error;
  }
  for (const std::string &binary : offloadBinariesInBitcode(bytes)) {
    bundle.decompressed.push_back(llvm::MemoryBuffer::getMemBufferCopy(binary));
    if (Error error = readSeries(bundle, bundle.decompressed.back()->getBuffer()))
      return error;
  }
  return readSeries(bundle, bytes);
}

} // namespace

bool isBundle(StringRef bytes) {
  return startsAsBundle(bytes) || startsAsOffloadBinary(bytes) || !gpuSections(bytes).empty() ||
         !offloadBinariesInBitcode(bytes).empty();
}

Expected<Bundle> readBundle(StringRef bytes, StringRef name) {
  Bundle bundle;
  if (Error error = readInto(bundle, bytes))
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("the offload bundle {0} is cut short or damaged", name),
                "copy it or make it again", {{"reason", llvm::toString(std::move(error))}});
  const size_t count = bundle.entries.size();
  llvm::erase_if(bundle.entries, [](const auto &each) { return each.target == "amdgcnspirv"; });
  bundle.hasSpirv = bundle.entries.size() < count;
  return bundle;
}

std::string writeBundle(ArrayRef<BundleEntry> entries) {
  // HIP maps each code object from the file, and clang's tools expect an entry for the host.
  constexpr uint64_t alignment = 4096;
  std::vector<std::pair<std::string, StringRef>> parts = {{"host-x86_64-unknown-linux-gnu-", ""}};
  for (const BundleEntry &entry : entries)
    parts.emplace_back("hipv4-amdgcn-amd-amdhsa--" + entry.target, entry.contents);
  uint64_t offset = magic.size() + sizeof(uint64_t);
  for (const auto &[id, contents] : parts)
    offset += 3 * sizeof(uint64_t) + id.size();

  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::support::endian::Writer numbers(stream, llvm::endianness::little);
  stream << magic;
  numbers.write<uint64_t>(parts.size());
  for (const auto &[id, contents] : parts) {
    offset = llvm::alignTo(offset, alignment);
    numbers.write<uint64_t>({offset, contents.size(), id.size()});
    stream << id;
    offset += contents.size();
  }
  for (const auto &[id, contents] : parts) {
    stream.write_zeros(llvm::alignTo(bytes.size(), alignment) - bytes.size());
    stream << contents;
  }
  return bytes;
}

} // namespace bcresolve
