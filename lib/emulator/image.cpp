// All that reads a code object's file: loading, and the source of an address.
#include "emulator/fault.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>

namespace bcresolve::emulator {
namespace {

using ElfFile = llvm::object::ELF64LEFile;
namespace elf = llvm::ELF;

constexpr uint64_t maxImageBytes = 1ULL << 36;

llvm::Error damaged(const llvm::Twine &why) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), why);
}

llvm::Expected<Image> mapSegments(const ElfFile &file) {
  auto headers = file.program_headers();
  if (!headers)
    return headers.takeError();
  uint64_t end = 0;
  for (const ElfFile::Elf_Phdr &header : *headers) {
    if (header.p_type != elf::PT_LOAD)
      continue;
    if (header.p_vaddr < end || header.p_vaddr > maxImageBytes || header.p_memsz > maxImageBytes ||
        header.p_filesz > header.p_memsz || header.p_offset > file.getBufSize() ||
        header.p_filesz > file.getBufSize() - header.p_offset)
      return damaged("a segment lies outside the file or over another");
    end = header.p_vaddr + header.p_memsz;
  }
  std::optional<Buffer> memory = Buffer::allocate(end);
  if (!memory)
    return damaged("there is no memory for its " + llvm::Twine(end) + " bytes");
  Image image{std::move(*memory), {}, {}};
  for (const ElfFile::Elf_Phdr &header : *headers) {
    if (header.p_type != elf::PT_LOAD)
      continue;
    std::copy_n(file.base() + header.p_offset, header.p_filesz,
                image.memory.data() + header.p_vaddr);
    const bool isWritable = header.p_flags & elf::PF_W;
    image.segments.push_back({image.memory.address() + header.p_vaddr, header.p_memsz, isWritable,
                              isWritable                   ? "the code object's variables"
                              : header.p_flags & elf::PF_X ? "the code object's code"
                                                           : "the code object's constants"});
  }
  return image;
}

uint64_t addressOf(const ElfFile::Elf_Sym &symbol, const Image &image) {
  return symbol.st_value + (symbol.isAbsolute() ? 0 : image.memory.address());
}

llvm::Error readSymbols(const ElfFile &file, const ElfFile::Elf_Shdr &table, Image &image) {
  auto symbols = file.symbols(&table);
  if (!symbols)
    return symbols.takeError();
  auto names = file.getStringTableForSymtab(table);
  if (!names)
    return names.takeError();
  for (const ElfFile::Elf_Sym &symbol : *symbols) {
    auto name = symbol.getName(*names);
    if (!name)
      return name.takeError();
    if (symbol.isDefined())
      image.symbols[name->str()] = addressOf(symbol, image);
    else if (!name->empty() && symbol.getBinding() != elf::STB_WEAK &&
             table.sh_type == elf::SHT_DYNSYM)
      return damaged("it does not define " + *name);
  }
  return llvm::Error::success();
}

llvm::Error relocate(const ElfFile &file, const ElfFile::Elf_Shdr &section, Image &image) {
  auto relocations = file.relas(section);
  if (!relocations)
    return relocations.takeError();
  auto table = file.getSection(section.sh_link);
  if (!table)
    return table.takeError();
  for (const ElfFile::Elf_Rela &relocation : *relocations) {
    auto symbol = file.getRelocationSymbol(relocation, *table);
    if (!symbol)
      return symbol.takeError();
    uint64_t value = relocation.r_addend, size = 8;
    if (*symbol && (*symbol)->isDefined())
      value += addressOf(**symbol, image);
    switch (const uint32_t type = relocation.getType(false)) {
    case elf::R_AMDGPU_NONE:
      continue;
    case elf::R_AMDGPU_RELATIVE64:
      value = image.memory.address() + relocation.r_addend;
      break;
    case elf::R_AMDGPU_ABS64:
      break;
    case elf::R_AMDGPU_ABS32_HI:
      value >>= 32;
      [[fallthrough]];
    case elf::R_AMDGPU_ABS32_LO:
    case elf::R_AMDGPU_ABS32:
      size = 4;
      break;
    default:
      return damaged("it has a relocation of type " + file.getRelocationTypeName(type));
    }
    if (relocation.r_offset > image.memory.size() ||
        size > image.memory.size() - relocation.r_offset)
      return damaged("a relocation lies outside its segments");
    std::memcpy(image.memory.data() + relocation.r_offset, &value, size);
  }
  return llvm::Error::success();
}

llvm::Expected<Image> loadAligned(llvm::StringRef bytes) {
  auto file = ElfFile::create(bytes);
  if (!file)
    return file.takeError();
  const ElfFile::Elf_Ehdr &header = file->getHeader();
  if (!header.checkMagic() || header.getFileClass() != elf::ELFCLASS64 ||
      header.e_machine != elf::EM_AMDGPU || header.e_type != elf::ET_DYN)
    return damaged("it is not a linked ELF file for an AMD GPU");
  auto sections = file->sections();
  if (!sections)
    return sections.takeError();
  auto image = mapSegments(*file);
  if (!image)
    return image;
  for (const ElfFile::Elf_Shdr &section : *sections) {
    if (section.sh_type == elf::SHT_SYMTAB || section.sh_type == elf::SHT_DYNSYM) {
      if (llvm::Error error = readSymbols(*file, section, *image))
        return error;
    } else if (section.sh_type == elf::SHT_RELA && (section.sh_flags & elf::SHF_ALLOC)) {
      if (llvm::Error error = relocate(*file, section, *image))
        return error;
    }
  }
  return image;
}

/// LLVM reads the file's headers in place.
std::unique_ptr<llvm::MemoryBuffer> alignedCopy(std::string_view bytes) {
  return llvm::MemoryBuffer::getMemBufferCopy({bytes.data(), bytes.size()});
}

} // namespace

std::variant<Image, Fault> load(std::string_view codeObject) {
  llvm::Expected<Image> image = loadAligned(alignedCopy(codeObject)->getBuffer());
  if (!image)
    return Fault{FaultKind::InvalidCodeObject,
                 "cannot load the code object: " + llvm::toString(image.takeError())};
  return std::move(*image);
}

void findSource(std::string_view codeObject, Site &site) {
  const auto bytes = alignedCopy(codeObject);
  const auto file = llvm::expectedToOptional(llvm::object::ELF64LEObjectFile::create(*bytes));
  if (!file)
    return;
  const auto address = static_cast<uint64_t>(site.offset);
  // Through ELFFile, because ELFObjectFile's own accessors abort on a damaged table.
  const ElfFile &raw = file->getELFFile();
  for (const ElfFile::Elf_Shdr &table : llvm::cantFail(raw.sections())) {
    if (table.sh_type != elf::SHT_SYMTAB && table.sh_type != elf::SHT_DYNSYM)
      continue;
    const auto symbols = llvm::expectedToOptional(raw.symbols(&table));
    const auto names = llvm::expectedToOptional(raw.getStringTableForSymtab(table));
    if (!symbols || !names)
      return;
    for (const ElfFile::Elf_Sym &symbol : *symbols)
      if (symbol.getType() == elf::STT_FUNC && address - symbol.st_value < symbol.st_size)
        site.function = llvm::expectedToOptional(symbol.getName(*names)).value_or("").str();
  }
  const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
  const auto dwarf = llvm::DWARFContext::create(
      *file, llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "", ignore, ignore);
  const std::optional<llvm::DILineInfo> line = dwarf->getLineInfoForAddress(
      {address, llvm::object::SectionedAddress::UndefSection},
      {llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, llvm::DINameKind::None});
  if (line && line->Line) {
    site.sourceFile = line->FileName;
    site.sourceLine = line->Line;
  }
}

} // namespace bcresolve::emulator
