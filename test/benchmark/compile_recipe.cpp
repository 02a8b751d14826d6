// For compile_benchmark.py: its kernels, and the best way to compile one inside a JIT's process.
#include "back_end.h"
#include "kernels.h"
#include "recipes.h"

#include <lld/Common/Driver.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include <fstream>

LLD_HAS_DRIVER(elf)

using namespace bcresolve::benchmark;

extern "C" void write_stream(const char *folder, size_t count) {
  size_t index = 0;
  for (const KernelShape &shape : kernelStream(count)) {
    llvm::LLVMContext context;
    const auto module = buildKernel(shape, context);
    // An older LLVM must be able to assemble it.
    module->setDataLayout("");
    // Some kernels of the stream are alike, and the second would be found in the cache.
    module->getFunction("k")->setName("k" + llvm::Twine(index));
    std::error_code error;
    llvm::raw_fd_ostream(std::string(folder) + "/" + std::to_string(index++) + ".ll", error)
        << *module;
  }
}

/// Writes the code object to `output`, which should be in memory.
extern "C" bool compile_with_recipe(const char *libraries, const char *bitcode, size_t size,
                                    const char *output) {
  static const Link link = recipes()[BestKnown].start(libraries);
  static const BackEnd backEnd;
  llvm::LLVMContext context;
  const auto module = llvm::cantFail(llvm::parseBitcodeFile({{bitcode, size}, "kernel"}, context));
  link(*module);
  const std::string object = std::string(output) + ".o";
  std::ofstream(object, std::ios::binary) << backEnd.compile(*module);
  return lld::lldMain(
             {"ld.lld", "-shared", "--no-undefined", "--threads=1", object.c_str(), "-o", output},
             llvm::outs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}})
             .retCode == 0;
}
