// clang's offload bundle: one file with code for several targets, from which HIP picks its GPU's.
#pragma once

#include "support/diagnostic.h"

#include <llvm/Support/MemoryBuffer.h>

namespace bcresolve {

/// The target of bitcode that suits every AMD GPU.
inline constexpr llvm::StringLiteral anyTarget = "generic";

struct BundleEntry {
  /// A target ID, as the bundle spells it.
  std::string target;
  StringRef contents;
};

struct Bundle {
  /// Those with code for one AMD GPU or family. They point into the bytes that were read, or into
  /// `decompressed`.
  std::vector<BundleEntry> entries;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> decompressed = {};
  /// The latest version of the compressed form among its parts; 0 if none is compressed.
  unsigned compressionVersion = 0;
  /// Whether it also has SPIR-V, which the runtime compiles itself.
  bool hasSpirv = false;
  /// Whether a section for GPU code has had its contents taken out.
  bool isHollow = false;
  /// See kpack.h.
  std::vector<std::string> kpackPaths = {};
};

/// An offload binary counts, and so does a host's file that has GPU code inside.
bool isBundle(StringRef bytes);

/// Takes a compressed one too, and several in a row.
Expected<Bundle> readBundle(StringRef bytes, StringRef name);

std::string writeBundle(ArrayRef<BundleEntry> entries);

} // namespace bcresolve
