#include "worker/link/containers.h"

#include "object/bundle.h"
#include "object/code_object.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/TargetParser/Triple.h>

namespace bcresolve::worker {
namespace {

bool isForHost(StringRef contents) {
  if (llvm::identify_magic(contents) != llvm::file_magic::bitcode)
    return isHostFile(contents);
  const auto triple = llvm::expectedToOptional(llvm::getBitcodeTargetTriple({contents, ""}));
  return triple && llvm::Triple(*triple).isOSLinux();
}

/// rustc and -fembed-bitcode keep the IR in the object, for a link such as this one.
StringRef embeddedOrWhole(llvm::MemoryBufferRef member) {
  if (isBundle(member.getBuffer()))
    return member.getBuffer();
  if (const auto file = llvm::expectedToOptional(llvm::object::ELF64LEObjectFile::create(member)))
    for (const llvm::object::SectionRef &section : file->sections())
      if (llvm::expectedToOptional(section.getName()) == StringRef(".llvmbc"))
        return llvm::expectedToOptional(section.getContents()).value_or("");
  return member.getBuffer();
}

Error addMembers(const Input &library, std::vector<Input> &members) {
  auto archive = llvm::object::Archive::create({*library.contents, library.name});
  if (!archive)
    return archive.takeError();
  Error error = Error::success();
  for (const llvm::object::Archive::Child &child : (*archive)->children(error)) {
    Expected<llvm::MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return llvm::joinErrors(member.takeError(), std::move(error));
    // A HIP library has members with code for the host alone, and Rust's one for its compiler.
    const StringRef name = member->getBufferIdentifier();
    if ((isForHost(member->getBuffer()) && !isBundle(member->getBuffer())) || name == "lib.rmeta")
      continue;
    members.push_back(
        Input::of(compose("{0}({1})", library.name, name), embeddedOrWhole(*member).str()));
    members.back().archive = library.name;
  }
  return error;
}

/// A linker may have joined the code of several sources for one target.
Error addEntries(const Input &input, StringRef target, std::vector<Input> &entries) {
  Expected<Bundle> bundle = readBundle(*input.contents, input.name);
  if (!bundle)
    return bundle.takeError();
  const auto wanted = llvm::expectedToOptional(parseTargetId(target));
  std::vector<std::string> names;
  std::set<std::string> fitting;
  std::vector<Input> found;
  for (const BundleEntry &entry : bundle->entries) {
    if (!llvm::is_contained(names, entry.target))
      names.push_back(entry.target);
    const auto id = llvm::expectedToOptional(parseTargetId(entry.target));
    if (entry.target != anyTarget) {
      if (wanted && !(id && id->processor.name == wanted->processor.name && id->runsOn(*wanted)))
        continue;
      fitting.insert(entry.target);
    }
    found.push_back(Input::of(input.name, entry.contents.str()));
  }
  if (found.empty() || fitting.size() > 1)
    return fail(found.empty() ? BCR_ERROR_CONFLICT : BCR_ERROR_NO_TARGET,
                compose("{0} is an offload bundle for {1}", input.name,
                        names.empty() ? "no AMD GPU" : listInWords(names)),
                found.empty() && wanted ? compose("build it for {0} too", target)
                                        : "name one of its targets");
  llvm::append_range(entries, found);
  return Error::success();
}

} // namespace

bool isArchive(StringRef contents) {
  return llvm::identify_magic(contents) == llvm::file_magic::archive;
}

Expected<std::vector<Input>> expandArchives(ArrayRef<Input> libraries) {
  std::vector<Input> members;
  for (const Input &library : libraries) {
    if (!isArchive(*library.contents))
      members.push_back(library);
    else if (startsWith(*library.contents, llvm::object::ThinArchiveMagic))
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("{0} is a thin archive, which only names other files", library.name),
                  "give those files as libraries, or copy them into an archive: llvm-ar qcL "
                  "whole.a " +
                      shellWord(library.name));
    else if (Error error = addMembers(library, members))
      return fail(BCR_ERROR_INVALID_MODULE,
                  compose("cannot read the archive {0}: {1}", library.name,
                          llvm::toString(std::move(error))),
                  "make it again, with llvm-ar");
  }
  return members;
}

Expected<std::vector<Input>> entriesFor(ArrayRef<Input> files, StringRef target) {
  std::vector<Input> entries;
  std::map<std::string, Diagnostic> lacking;
  std::set<std::string> serving;
  for (const Input &file : files) {
    if (!isBundle(*file.contents)) {
      entries.push_back(file);
    } else if (Error error = addEntries(file, target, entries)) {
      if (file.archive.empty() || peekErrorCode(error) != BCR_ERROR_CONFLICT)
        return error;
      lacking.emplace(file.archive, takeDiagnostic(std::move(error)));
      continue;
    }
    serving.insert(file.archive);
  }
  for (auto &[archive, error] : lacking)
    if (!serving.count(archive))
      return fail(std::move(error));
  return entries;
}

} // namespace bcresolve::worker
