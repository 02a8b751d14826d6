// The MessagePack note in which a code object describes its kernels.
#pragma once

#include "object/code_object.h"

namespace bcresolve {

struct Metadata {
  /// Such as "amdgcn-amd-amdhsa--gfx90a"; empty before code object version 4.
  std::string target;
  std::vector<KernelFacts> kernels;
  std::vector<std::string> printfFormats;
};

/// Adds what `note` says. Returns false if it is malformed.
bool readMetadata(StringRef note, Metadata &metadata);

} // namespace bcresolve
