#include "worker/codegen/object_edits.h"

#include "protocol/placeholders.h"
#include "worker/reply.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

namespace bcresolve::worker {
namespace {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELF64LEFile;
using llvm::msgpack::DocNode;

constexpr const char *unreadableObject = "cannot read a generated object";

/// Reads the original, and changes a copy. A section that grows moves to the end.
class ObjectEditor {
public:
  explicit ObjectEditor(const std::string &object)
      : edited(object), file_(orAbandon(ElfFile::create(object), unreadableObject)),
        sections_(orAbandon(file_.sections(), unreadableObject)) {}

  void restoreSymbols(ArrayRef<std::string> names) {
    const ElfFile::Elf_Shdr &table = sectionOfType(elf::SHT_SYMTAB);
    const StringRef old = orAbandon(file_.getStringTableForSymtab(table), unreadableObject);
    std::string strings = old.str();
    for (const ElfFile::Elf_Sym &symbol : orAbandon(file_.symbols(&table), unreadableObject))
      if (const StringRef name = orAbandon(symbol.getName(old), unreadableObject);
          name.contains(placeholderPrefix)) {
        change(symbol, [&](auto &copy) { copy.st_name = strings.size(); });
        strings += restoreNames(name, names) + '\0';
      }
    setContents(sections_[table.sh_link], strings);
  }

  StringRef metadata() const {
    const StringRef note = contentsOf(sectionOfType(elf::SHT_NOTE));
    return note.substr(noteHeaderBytes, llvm::support::endian::read32le(note.data() + 4));
  }

  void setMetadata(StringRef metadata) {
    const ElfFile::Elf_Shdr &section = sectionOfType(elf::SHT_NOTE);
    std::string note = contentsOf(section).take_front(noteHeaderBytes).str() + metadata.str();
    llvm::support::endian::write32le(note.data() + 4, metadata.size());
    note.resize(llvm::alignTo(note.size(), 4));
    setContents(section, note);
  }

  void excludeNote() {
    change(sectionOfType(elf::SHT_NOTE),
           [](auto &copy) { copy.sh_flags = copy.sh_flags | elf::SHF_EXCLUDE; });
  }

  std::string edited;

private:
  /// The sizes of the name and of the contents, the type, and the name "AMDGPU".
  static constexpr size_t noteHeaderBytes = 20;

  const ElfFile::Elf_Shdr &sectionOfType(unsigned type) const {
    for (const ElfFile::Elf_Shdr &section : sections_)
      if (section.sh_type == type)
        return section;
    abandon(unreadableObject);
  }

  StringRef contentsOf(const ElfFile::Elf_Shdr &section) const {
    const auto bytes = orAbandon(file_.getSectionContents(section), unreadableObject);
    return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
  }

  template <typename Record, typename Change> void change(const Record &original, Change how) {
    Record copy = original;
    how(copy);
    std::memcpy(&edited[reinterpret_cast<const uint8_t *>(&original) - file_.base()], &copy,
                sizeof copy);
  }

  void setContents(const ElfFile::Elf_Shdr &section, StringRef contents) {
    edited.resize(llvm::alignTo(edited.size(), 8));
    change(section, [&](auto &copy) {
      copy.sh_offset = edited.size();
      copy.sh_size = contents.size();
    });
    edited += contents;
  }

  const ElfFile file_;
  const ElfFile::Elf_Shdr_Range sections_;
};

void addKernels(llvm::msgpack::Document &all, StringRef metadata, ArrayRef<std::string> names) {
  constexpr llvm::StringLiteral kernelsKey = "amdhsa.kernels";
  const auto kernels = [&] { return all.getRoot().getMap()[kernelsKey].getArray(true); };
  const size_t before = all.getRoot().isEmpty() ? 0 : kernels().size();
  // All else is the same in every part.
  const auto merge = [&](DocNode * /*known*/, DocNode /*added*/, DocNode key) {
    return key.isString() && key.getString() == kernelsKey ? static_cast<int>(before) : 0;
  };
  if (!all.readFromBlob(metadata, /*Multi=*/false, merge))
    abandon(unreadableObject);
  for (size_t index = before; index < kernels().size(); ++index)
    for (auto &[key, value] : kernels()[index].getMap())
      if (value.isString())
        value = all.getNode(restoreNames(value.getString(), names), /*Copy=*/true);
}

} // namespace

std::vector<std::string> withNamesAndOneNote(ArrayRef<NamedObject> parts) {
  if (parts.size() == 1 && parts.front().names.empty())
    return {parts.front().code};
  llvm::msgpack::Document all;
  for (const NamedObject &part : parts)
    addKernels(all, ObjectEditor(part.code).metadata(), part.names);
  std::vector<std::string> objects;
  for (const NamedObject &part : parts) {
    ObjectEditor editor(part.code);
    editor.restoreSymbols(part.names);
    if (std::string metadata; objects.empty()) {
      all.writeToBlob(metadata);
      editor.setMetadata(metadata);
    } else {
      editor.excludeNote();
    }
    objects.push_back(std::move(editor.edited));
  }
  return objects;
}

std::string withoutNote(const std::string &object) {
  ObjectEditor editor(object);
  editor.excludeNote();
  return std::move(editor.edited);
}

} // namespace bcresolve::worker
