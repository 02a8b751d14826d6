// What a code object, or a relocatable object, says of itself.
#pragma once

#include "support/diagnostic.h"

#include <set>

namespace bcresolve {

struct Registers {
  uint64_t vgprs = 0, agprs = 0, sgprs = 0;

  /// Whether any has changed.
  bool raiseTo(const Registers &other) {
    const bool isLower = vgprs < other.vgprs || agprs < other.agprs || sgprs < other.sgprs;
    *this = {std::max(vgprs, other.vgprs), std::max(agprs, other.agprs),
             std::max(sgprs, other.sgprs)};
    return isLower;
  }

  std::string str() const {
    return compose("{0} VGPRs, {1} AGPRs and {2} SGPRs", vgprs, agprs, sgprs);
  }
};

struct KernelArgument {
  /// Empty for a hidden argument, and if the compiler recorded no name.
  std::string name;
  /// Such as "global_buffer", "by_value" or "hidden_hostcall_buffer".
  std::string kind;
  uint64_t offset = 0, size = 0;
  /// Such as "float" or "uint*". Few compilers but OpenCL's record it.
  std::string typeName;
  /// Of what a "dynamic_shared_pointer" points to.
  uint64_t pointeeAlignment = 1;
};

/// What the chip reads, where the other facts come from the metadata. All 0 if it is absent.
struct DescriptorFacts {
  /// Registers, in blocks whose size depends on the chip.
  uint64_t vgprBlocks = 0, sgprBlocks = 0;
  /// For the chips that take accumulators from the vector registers.
  uint64_t firstAccumulator = 0;
  /// From gfx10 on: whether a group may spread over two compute units.
  bool spansTwoUnits = false;
};

struct Occupancy {
  /// 0 if the chip is not known.
  uint64_t wavesPerSimd = 0;
  /// "chip" if nothing else does; else "vgprs", "sgprs", "lds" or "group".
  const char *limitedBy = "";
};

struct KernelFacts {
  std::string name;
  /// That of its descriptor.
  std::string symbol;
  /// Whether the loader can find that symbol.
  bool isExported = false;
  unsigned waveSize = 0;
  uint64_t codeBytes = 0;
  Registers registers;
  DescriptorFacts descriptor;
  Occupancy occupancy;
  uint64_t vgprSpills = 0, sgprSpills = 0;
  uint64_t ldsBytes = 0, scratchBytes = 0, argumentBytes = 0;
  uint64_t maxWorkgroupSize = 0;
  /// Empty unless the kernel demands one size, in x, y and z.
  std::vector<uint64_t> requiredWorkgroupSize;
  bool usesDynamicStack = false;
  /// "init" and "fini" run when the code object is loaded and unloaded.
  std::string kind;
  std::vector<KernelArgument> arguments;

  /// More than the lone s_endpgm that is left when LLVM drops a callee.
  bool hasBody() const { return codeBytes > 4; }
};

struct CodeObjectFacts {
  std::string processor;
  std::optional<bool> sramEcc;
  std::optional<bool> xnack;
  unsigned codeObjectVersion = 0;
  bool isRelocatable = false;
  std::vector<KernelFacts> kernels;
  /// Of the printf calls that write to a buffer, as the metadata has them.
  std::vector<std::string> printfFormats;
  std::vector<std::string> undefinedSymbols;
  /// The global definitions that are not weak.
  std::vector<std::string> strongSymbols;
  /// The global functions other than kernels.
  std::set<std::string> functions;

  /// The target ID.
  std::string target() const;
};

/// Whether `bytes` starts as a relocatable object for an AMD GPU does.
bool isRelocatableObject(StringRef bytes);

/// Whether it starts as an ELF file for another processor does.
bool isHostFile(StringRef bytes);

/// Fails with BCR_ERROR_INVALID_MODULE on a file that is cut, damaged or of another kind.
Expected<CodeObjectFacts> readCodeObject(StringRef bytes, StringRef name = "the code object");

} // namespace bcresolve
