// The wheel's worker is also ld.lld when it is started under that name. TVM needs a linker for its
// own object files, and a program apart would hold a second copy of LLVM.
#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf)

// The names are those that the linker's --wrap gives.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __real_main(int argc, char **argv);

extern "C" int __wrap_main(int argc, char **argv) {
  if (argc < 1 || llvm::StringRef(argv[0]) != "ld.lld")
    return __real_main(argc, argv);
  const std::vector<const char *> arguments(argv, argv + argc);
  return lld::lldMain(arguments, llvm::outs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}}).retCode;
}
// NOLINTEND(bugprone-reserved-identifier)
