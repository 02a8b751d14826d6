// A plain llvm::Linker pass: the heart of the rival recipes, and the tests' reference.
#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

namespace llvm {
class Module;
} // namespace llvm

namespace bcresolve::benchmark {

/// Everything here ends the process if it fails.
inline const llvm::ExitOnError orExit("error: ");

enum class Loading { Lazy, Whole };

std::unique_ptr<llvm::MemoryBuffer> readBitcode(const std::string &path);

/// Links only what is needed, and internalises it.
void linkBitcode(llvm::Module &module, llvm::MemoryBufferRef bitcode, Loading loading);

void linkFiles(llvm::Module &module, const std::vector<std::string> &paths);

} // namespace bcresolve::benchmark
