#include "worker/codegen/elf_link.h"

#include "link/exports.h"
#include "worker/codegen/back_end_errors.h"
#include "worker/reply.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>
#include <sys/mman.h>

LLD_HAS_DRIVER(elf)

namespace bcresolve::worker {
namespace {

int checkSystemCall(int result, const char *purpose) {
  if (result >= 0)
    return result;
  const std::string reason = llvm::sys::StrError();
  endWith({BCR_ERROR_CHILD_PROCESS,
           compose("cannot prepare code generation: cannot {0}: {1}", purpose, reason),
           shortageAdvice});
}

int createMemoryFile(const char *name) {
  return checkSystemCall(memfd_create(name, 0), "create a file in memory");
}

void refill(int file, llvm::StringRef contents) {
  checkSystemCall(ftruncate(file, 0), "empty a file in memory");
  lseek(file, 0, SEEK_SET);
  checkSystemCall(write_all(file, contents.data(), contents.size()), "store the objects");
}

/// One file for any number of objects, since a process has only so many descriptors.
std::unique_ptr<llvm::MemoryBuffer> archiveOf(llvm::ArrayRef<std::string> objects) {
  std::vector<llvm::NewArchiveMember> members;
  for (const std::string &object : objects)
    members.emplace_back(llvm::MemoryBufferRef(object, "object"));
  return orAbandon(llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NoSymtab,
                                              llvm::object::Archive::K_GNU, /*Deterministic=*/true,
                                              /*Thin=*/false),
                   "cannot gather the objects");
}

Error runLld(const std::string &input) {
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  // Lets lld return from a fatal error instead of exiting.
  llvm::CrashRecoveryContext::Enable();
  // An object's section .deplibs could name any file as a library.
  const lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "--no-undefined", "--no-dependent-libraries",
                    "--threads=1", "-o", "-", "--whole-archive", input.c_str()},
                   llvm::outs(), stream, {{lld::Gnu, &lld::elf::link}});
  llvm::CrashRecoveryContext::Disable();
  llvm::outs().flush();

  const llvm::StringRef text = llvm::StringRef(messages).trim();
  if (!result.canRunAgain)
    abandon("lld has failed: " + text);
  if (result.retCode != 0)
    return llvm::createStringError(text);
  if (!text.empty())
    report().journal.warnings.push_back(backEndWarning(text));
  return Error::success();
}

} // namespace

std::vector<std::string> undefinedSymbols(llvm::ArrayRef<std::string> objects) {
  using Symbol = llvm::object::SymbolRef;
  const char *const context = "cannot read an object";
  std::vector<std::string> names;
  llvm::StringSet<> settled;
  for (const std::string &object : objects) {
    const auto file =
        orAbandon(llvm::object::ObjectFile::createObjectFile({object, "object"}), context);
    for (const Symbol &symbol : file->symbols()) {
      const llvm::StringRef name = orAbandon(symbol.getName(), context);
      const uint32_t flags = orAbandon(symbol.getFlags(), context);
      // lld gives a weak, hidden one the address 0.
      const bool isOptional = (flags & Symbol::SF_Weak) && (flags & Symbol::SF_Hidden);
      if (!(flags & Symbol::SF_Undefined) && (flags & Symbol::SF_Global))
        settled.insert(name);
      else if ((flags & Symbol::SF_Undefined) && !name.empty() && !isOptional)
        names.push_back(name.str());
    }
  }
  llvm::erase_if(names, [&](const std::string &name) {
    return isLinkerSymbol(name) || !settled.insert(name).second;
  });
  return names;
}

Expected<std::string> linkObjects(ArrayRef<std::string> objects) {
  static const int input = [] {
    // With it set, lld would write an archive of its inputs.
    unsetenv("LLD_REPRODUCE");
    checkSystemCall(dup2(createMemoryFile("code-object"), STDOUT_FILENO), "redirect lld's output");
    // lld unlinks its output path, even "-". No file of that name can exist here.
    if (chdir("/proc/self/fd") != 0)
      endWith({BCR_ERROR_CHILD_PROCESS,
               "cannot enter /proc/self/fd, where lld reads its input: " + llvm::sys::StrError(),
               "mount it: mount -t proc proc /proc"});
    return createMemoryFile("objects");
  }();
  refill(input, archiveOf(objects)->getBuffer());
  refill(STDOUT_FILENO, "");
  if (Error error = runLld(std::to_string(input)))
    return error;
  return orAbandon(
             llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(std::to_string(STDOUT_FILENO))),
             "cannot read lld's output")
      ->getBuffer()
      .str();
}

} // namespace bcresolve::worker
