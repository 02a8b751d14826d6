#include "plain_link.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace bcresolve::benchmark {

std::unique_ptr<llvm::MemoryBuffer> readBitcode(const std::string &path) {
  return orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
}

void linkBitcode(llvm::Module &module, llvm::MemoryBufferRef bitcode, Loading loading) {
#if LLVM_VERSION_MAJOR >= 16
  auto library = orExit(
      llvm::getLazyBitcodeModule(bitcode, module.getContext(), true, false,
                                 llvm::ParserCallbacks([&](llvm::StringRef, llvm::StringRef) {
                                   return module.getDataLayoutStr();
                                 })));
#else
  auto library = orExit(llvm::getLazyBitcodeModule(bitcode, module.getContext(), true));
  library->setDataLayout(module.getDataLayout());
#endif
  if (loading == Loading::Whole)
    orExit(library->materializeAll());
  const auto internalise = [](llvm::Module &linked, const llvm::StringSet<> &imported) {
    llvm::internalizeModule(linked, [&](const llvm::GlobalValue &global) {
      return !global.hasName() || !imported.contains(global.getName());
    });
  };
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded,
                                internalise))
    orExit(llvm::createStringError(llvm::inconvertibleErrorCode(), "llvm::Linker failed"));
}

void linkFiles(llvm::Module &module, const std::vector<std::string> &paths) {
  for (const std::string &path : paths)
    linkBitcode(module, *readBitcode(path), Loading::Lazy);
}

} // namespace bcresolve::benchmark
