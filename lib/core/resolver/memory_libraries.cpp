#include "resolver/memory_libraries.h"

#include "libraries/library_set.h"
#include "llvm_versions/llvm_compat.h"
#include "support/file_being_read.h"
#include "translate/newer_bitcode.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>

namespace bcresolve {
namespace {

constexpr const char *oldSuffix = ".amdgcn.bc";

using Contents = std::set<Library>;

std::optional<Library> libraryDefining(StringRef name) {
  // These two have no prefix of their own.
  if (name == "_Z13get_global_idj")
    return Library::OpenCl;
  if (name == "__atomic_work_item_fence")
    return Library::Hip;
  return homeLibrary(name);
}

Expected<Contents> readContents(llvm::MemoryBufferRef buffer, StringRef description) {
  if (Error error = summariseLibrary(buffer.getBuffer(), description).takeError())
    return error;
  const std::unique_ptr<llvm::LLVMContext> context = makeQuietContext();
  const FileBeingRead note(description.str(), buffer.getBufferSize());
  Expected<LazyModule> loaded = loadTranslated(buffer.getBuffer(), description, *context);
  if (!loaded)
    return loaded.takeError();

  Contents contents;
  for (const llvm::GlobalValue &global : loaded->module->global_values()) {
    const StringRef name = global.getName();
    if (global.hasLocalLinkage() || (global.isDeclaration() && !loaded->untranslated.count(name)))
      continue;
    if (const std::optional<Library> library = libraryDefining(name))
      contents.insert(*library);
  }
  // The sanitizer's runtime replaces a few of ockl's functions, and is not ockl for that.
  const llvm::Function *ockl = loaded->module->getFunction("__ockl_get_local_id");
  if (contents.count(Library::Asan) && (!ockl || ockl->isDeclaration()))
    contents.erase(Library::Ockl);
  return contents;
}

/// "ocml" for "lib/ocml.bc" or "ocml.amdgcn.bc"; nothing unless it ends as a library's file does.
std::optional<StringRef> stemOf(llvm::MemoryBufferRef buffer) {
  StringRef name = fileName(buffer.getBufferIdentifier());
  if (!name.consume_back(oldSuffix) && !name.consume_back(".bc"))
    return std::nullopt;
  return name;
}

class Namer {
public:
  Error add(llvm::MemoryBufferRef buffer, size_t index) {
    const std::optional<StringRef> stem = stemOf(buffer);
    if (endsWith(buffer.getBufferIdentifier(), oldSuffix))
      suffix_ = oldSuffix;
    // There are dozens of these, and each is checked against its name if it is used.
    if (stem && startsWith(*stem, "oclc_")) {
      byName_.emplace(*stem, buffer.getBuffer());
      return Error::success();
    }
    const std::string description =
        compose("LinkOptions::libraries[{0}] ({1})", index, quote(buffer.getBufferIdentifier()));
    Expected<Contents> contents = readContents(buffer, description);
    if (contents && !contents->empty())
      return addDefinitions(*contents, buffer, description);
    if (stem) {
      // As on disk, a file's faults matter only to a link that needs it.
      llvm::consumeError(contents.takeError());
      byName_.emplace(*stem, buffer.getBuffer());
      return Error::success();
    }
    if (!contents) {
      Diagnostic error = takeDiagnostic(contents.takeError());
      error.fix = error.code == BCR_ERROR_INCOMPATIBLE_LLVM
                      ? "put the libraries of an older ROCm in LinkOptions::libraries"
                      : "pass the whole, undamaged bitcode of a device library, with its size";
      return fail(std::move(error));
    }
    // The controls are generated. A library that is empty in this release has nothing to give.
    return Error::success();
  }

  Expected<MemoryFiles> finish() {
    byContents_.merge(byName_);
    if (!byContents_.count("ocml"))
      return fail(BCR_ERROR_INVALID_ARGUMENT, "nothing in LinkOptions::libraries defines ocml",
                  "add ocml.bc, alone or merged with the others; if you merged it, use\n"
                  "llvm-link --override, since otherwise that drops every function");
    MemoryFiles files;
    for (const auto &[stem, bytes] : byContents_)
      files.emplace_back(joinPath(memoryFolder, stem + suffix_), bytes);
    return files;
  }

private:
  Error addDefinitions(const Contents &contents, llvm::MemoryBufferRef buffer,
                       const std::string &description) {
    for (Library library : contents) {
      const char *stem = libraryStem(library);
      const StringRef bytes = byContents_.emplace(stem, buffer.getBuffer()).first->second;
      const std::string &definer = definers_.emplace(library, description).first->second;
      if (bytes != buffer.getBuffer())
        return fail(BCR_ERROR_INVALID_ARGUMENT,
                    compose("both {0} and {1} define {2}", definer, description, stem),
                    "pass each library once, and all from the same ROCm");
    }
    return Error::success();
  }

  const char *suffix_ = ".bc";
  /// By stem.
  std::map<std::string, StringRef> byContents_;
  std::map<std::string, StringRef> byName_;
  std::map<Library, std::string> definers_;
};

} // namespace

Expected<MemoryFiles> nameLibraries(ArrayRef<llvm::MemoryBufferRef> buffers) {
  Namer namer;
  for (size_t index = 0; index < buffers.size(); ++index)
    if (Error error = namer.add(buffers[index], index))
      return error;
  return namer.finish();
}

} // namespace bcresolve
