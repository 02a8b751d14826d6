// The parts of LLVM's Support library that the commands use, and that differ between 22 and 23.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/DataExtractor.h>

namespace bcresolve {

inline llvm::DataExtractor littleEndianReader(llvm::StringRef bytes) {
#if LLVM_VERSION_MAJOR >= 23
  return {bytes, /*IsLittleEndian=*/true};
#else
  return {bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8};
#endif
}

} // namespace bcresolve
