#include "object/code_object.h"

#include "object/metadata.h"
#include "object/occupancy.h"
#include "target/target_id.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>

namespace bcresolve {
namespace {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELF64LEFile;
using Section = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;

void readHeader(const ElfFile::Elf_Ehdr &header, CodeObjectFacts &facts) {
  const unsigned flags = header.e_flags;
  facts.isRelocatable = header.e_type == elf::ET_REL;
  facts.processor = processorWithElfNumber(flags & elf::EF_AMDGPU_MACH).str();
  facts.codeObjectVersion = header.e_ident[elf::EI_ABIVERSION] + 2;
  const auto setting = [&](unsigned mask, unsigned on, unsigned off) {
    const unsigned field = flags & mask;
    return field == on || field == off ? std::optional(field == on) : std::nullopt;
  };
  if (facts.codeObjectVersion >= 4) {
    facts.xnack = setting(elf::EF_AMDGPU_FEATURE_XNACK_V4, elf::EF_AMDGPU_FEATURE_XNACK_ON_V4,
                          elf::EF_AMDGPU_FEATURE_XNACK_OFF_V4);
    facts.sramEcc = setting(elf::EF_AMDGPU_FEATURE_SRAMECC_V4, elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4,
                            elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4);
  } else if (const std::optional<Processor> processor = findProcessor(facts.processor)) {
    // Before version 4, a feature that is not on is off.
    if (processor->hasXnack)
      facts.xnack = (flags & elf::EF_AMDGPU_FEATURE_XNACK_V3) != 0;
    if (processor->hasSramEcc)
      facts.sramEcc = (flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V3) != 0;
  }
}

class Reader {
public:
  explicit Reader(const ElfFile &file) : file_(file) {}

  Expected<CodeObjectFacts> read() {
    readHeader(file_.getHeader(), facts_);
    if (Error error = file_.sections().moveInto(sections_))
      return error;
    if (sections_.empty())
      return llvm::createStringError("it has no sections");
    for (const Section &section : sections_)
      if (Error error = readSection(section))
        return error;
    if (facts_.processor.empty()) {
      const auto target = llvm::expectedToOptional(parseTargetId(metadata_.target));
      if (!target)
        return llvm::createStringError("it names no processor");
      facts_.processor = target->processor.name;
    }
    facts_.kernels = std::move(metadata_.kernels);
    facts_.printfFormats = std::move(metadata_.printfFormats);
    for (KernelFacts &kernel : facts_.kernels)
      if (Error error = readDescriptor(kernel))
        return error;
    if (const std::optional<Processor> processor = findProcessor(facts_.processor))
      for (KernelFacts &kernel : facts_.kernels)
        kernel.occupancy = occupancyOf(kernel, *processor);
    return std::move(facts_);
  }

private:
  Error readSection(const Section &section) {
    if (section.sh_type == elf::SHT_NOTE)
      return readNotes(section);
    if (section.sh_type == elf::SHT_SYMTAB || section.sh_type == elf::SHT_DYNSYM)
      return readSymbols(section);
    return section.sh_type == elf::SHT_NOBITS ? Error::success()
                                              : file_.getSectionContents(section).takeError();
  }

  /// A linker leaves one note for each of its inputs.
  Error readNotes(const Section &section) {
    if (Error error = file_.getSectionContents(section).takeError())
      return error;
    Error error = Error::success();
    bool isSound = true;
    for (const ElfFile::Elf_Note &note : file_.notes(section, error))
      if (note.getName() == "AMDGPU" && note.getType() == elf::NT_AMDGPU_METADATA)
        isSound &= readMetadata(note.getDescAsStringRef(std::max<size_t>(section.sh_addralign, 4)),
                                metadata_);
    if (error || isSound)
      return error;
    return llvm::createStringError("its metadata is malformed");
  }

  /// The indexes of the symbols of `table` that a relocation names.
  Expected<std::set<size_t>> findRelocated(const Section &table) const {
    std::set<size_t> indexes;
    for (const Section &section : sections_) {
      if (section.sh_type != elf::SHT_RELA || section.sh_link != &table - sections_.begin())
        continue;
      ElfFile::Elf_Rela_Range relocations;
      if (Error error = file_.relas(section).moveInto(relocations))
        return error;
      for (const ElfFile::Elf_Rela &relocation : relocations)
        indexes.insert(relocation.getSymbol(false));
    }
    return indexes;
  }

  Error readSymbols(const Section &table) {
    ElfFile::Elf_Sym_Range symbols;
    StringRef names;
    if (Error error = file_.symbols(&table).moveInto(symbols))
      return error;
    if (Error error = file_.getStringTableForSymtab(table).moveInto(names))
      return error;
    // The loader sees only the dynamic table, and a linker only the other.
    const bool isLinked = (table.sh_type == elf::SHT_SYMTAB) == facts_.isRelocatable;
    std::set<size_t> relocated;
    if (isLinked && !facts_.isRelocatable)
      if (Error error = findRelocated(table).moveInto(relocated))
        return error;
    for (const Symbol &symbol : symbols) {
      StringRef name;
      if (Error error = symbol.getName(names).moveInto(name))
        return error;
      if (!isLinked || name.empty() || symbol.getBinding() == elf::STB_LOCAL)
        continue;
      // The loader passes over one with no type and no use, as older LLVMs leave for LDS.
      if (symbol.isDefined())
        exported_[name] = &symbol;
      else if (facts_.isRelocatable || symbol.getType() != elf::STT_NOTYPE ||
               relocated.count(&symbol - symbols.begin()))
        facts_.undefinedSymbols.push_back(name.str());
      if (symbol.isDefined() && symbol.getType() == elf::STT_FUNC)
        facts_.functions.insert(name.str());
      if (symbol.isDefined() && symbol.getBinding() == elf::STB_GLOBAL &&
          symbol.st_shndx < elf::SHN_LORESERVE)
        facts_.strongSymbols.push_back(name.str());
    }
    return Error::success();
  }

  /// The hardware takes the wave size from the descriptor, whatever the metadata says.
  Error readDescriptor(KernelFacts &kernel) {
    StringRef code = kernel.symbol;
    code.consume_back(".kd");
    facts_.functions.erase(code.str());
    if (const Symbol *symbol = exported_.lookup(code))
      kernel.codeBytes = symbol->st_size;
    const Symbol *symbol = exported_.lookup(kernel.symbol);
    if (!symbol)
      return Error::success();
    kernel.isExported = true;
    ArrayRef<uint8_t> contents;
    uint64_t offset = 0;
    if (symbol->st_shndx < sections_.size()) {
      const Section &section = sections_[symbol->st_shndx];
      offset = symbol->st_value - section.sh_addr;
      if (Error error = file_.getSectionContents(section).moveInto(contents))
        return error;
    }
    llvm::amdhsa::kernel_descriptor_t descriptor{};
    if (offset > contents.size() || contents.size() - offset < sizeof descriptor)
      return llvm::createStringError("a kernel descriptor lies outside its section");
    std::memcpy(&descriptor, contents.data() + offset, sizeof descriptor);
    const bool isWave32 = descriptor.kernel_code_properties &
                          llvm::amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32;
    kernel.waveSize = isWave32 ? 32 : 64;
    const uint64_t first = descriptor.compute_pgm_rsrc1, third = descriptor.compute_pgm_rsrc3;
    kernel.descriptor = {(first & 63) + 1, (first >> 6 & 15) + 1, ((third & 63) + 1) * 4,
                         (first >> 29 & 1) != 0};
    return Error::success();
  }

  const ElfFile &file_;
  ElfFile::Elf_Shdr_Range sections_;
  CodeObjectFacts facts_;
  Metadata metadata_;
  llvm::StringMap<const Symbol *> exported_;
};

/// Nothing unless `bytes` starts with the header of a 64-bit, little-endian ELF file.
std::optional<ElfFile::Elf_Ehdr> headerOf(StringRef bytes) {
  ElfFile::Elf_Ehdr header = {};
  if (bytes.size() < sizeof header || !startsWith(bytes, "\177ELF\2\1"))
    return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

Error checkKind(StringRef bytes, StringRef name) {
  const auto wrongKind = [&](const char *kind, const char *fix) {
    return fail(BCR_ERROR_INVALID_MODULE, compose("{0} is {1}", name, kind), fix);
  };
  constexpr const char *wanted = "give a code object (.hsaco or .co) or an offload bundle";
  if (bytes.empty())
    return wrongKind("empty", wanted);
  if (llvm::identify_magic(bytes) == llvm::file_magic::bitcode)
    return wrongKind("LLVM bitcode, not a code object", "make one of it with `bcresolve compile`");
  const auto header = headerOf(bytes);
  if (!header && startsWith(bytes, "\177ELF\2\1"))
    return wrongKind("cut short", "copy it or make it again");
  if (!header)
    return wrongKind("neither a code object nor an offload bundle", wanted);
  if (header->e_machine != elf::EM_AMDGPU)
    return wrongKind("an ELF file for another processor, with no GPU code inside", wanted);
  if (header->e_ident[elf::EI_OSABI] != elf::ELFOSABI_AMDGPU_HSA ||
      (header->e_type != elf::ET_DYN && header->e_type != elf::ET_REL))
    return wrongKind("for an AMD GPU, but not for ROCm's runtime",
                     "build it for the triple amdgcn-amd-amdhsa");
  return Error::success();
}

} // namespace

std::string CodeObjectFacts::target() const {
  TargetId id{{}, sramEcc, xnack};
  id.processor.name = processor;
  return id.str();
}

bool isHostFile(StringRef bytes) {
  const auto header = headerOf(bytes);
  return header && header->e_machine != elf::EM_AMDGPU;
}

bool isRelocatableObject(StringRef bytes) {
  const auto header = headerOf(bytes);
  return header && header->e_machine == elf::EM_AMDGPU && header->e_type == elf::ET_REL;
}

Expected<CodeObjectFacts> readCodeObject(StringRef bytes, StringRef name) {
  if (Error error = checkKind(bytes, name))
    return error;
  // LLVM reads the tables in place, and an entry of a bundle may have any alignment.
  const std::string aligned = bytes.str();
  Expected<ElfFile> file = ElfFile::create(aligned);
  Expected<CodeObjectFacts> facts = file ? Reader(*file).read() : file.takeError();
  if (facts)
    return facts;
  return fail(BCR_ERROR_INVALID_MODULE, compose("{0} is cut short or damaged", name),
              "copy it or make it again", {{"reason", llvm::toString(facts.takeError())}});
}

} // namespace bcresolve
