// What the bitcode format has gained since LLVM 19. The codes are numbers because the LLVM that
// compiles this file may have no name for them. To follow a new release, compare its LLVMBitCodes.h
// with the last one's, add a row to `vocabularies`, and add what older readers can do without.
#pragma once

#include <cstdint>

namespace bcresolve {

/// The highest code of each kind that a release reads.
struct Vocabulary {
  unsigned llvm;
  uint64_t attribute, type, constant, cast, atomicUpdate, metadata, debugRecord, callingConvention;
};

inline constexpr Vocabulary vocabularies[] = {
    {19, 95, 26, 33, 12, 16, 47, 65, 111},  {20, 101, 26, 33, 12, 18, 47, 65, 111},
    {21, 103, 26, 33, 12, 20, 49, 65, 123}, {22, 105, 26, 34, 13, 20, 49, 66, 127},
    {23, 109, 27, 36, 13, 22, 49, 66, 127},
};

/// A later release than the table has knows at least its last row.
constexpr const Vocabulary &vocabularyOf(unsigned llvm) {
  const Vocabulary *found = vocabularies;
  for (const Vocabulary &each : vocabularies)
    if (each.llvm <= llvm)
      found = &each;
  return *found;
}

enum class AttributeTreatment {
  /// It only allows or steers an optimisation, so the code means the same without it.
  Drop,
  /// Becomes nocapture if it says that much, and is otherwise dropped.
  Captures,
  /// Its locations are merged into those that the reader has.
  Memory,
  /// Becomes the two string attributes that it replaced.
  DenormalModes
};

struct AttributeDifference {
  uint64_t kind;
  /// The first release that reads today's form of it.
  unsigned since;
  AttributeTreatment treatment;
};

/// Any other attribute beyond the reader's vocabulary has no translation.
inline constexpr AttributeDifference attributeDifferences[] = {
    {86, 22, AttributeTreatment::Memory},
    {98, 20, AttributeTreatment::Drop},  // coro_elide_safe
    {99, 20, AttributeTreatment::Drop},  // noext
    {100, 20, AttributeTreatment::Drop}, // nodivergencesource
    {102, 21, AttributeTreatment::Captures},
    {103, 23, AttributeTreatment::Drop}, // dead_on_return, which gained a size in 23
    {105, 22, AttributeTreatment::Drop}, // nocreateundeforpoison
    {106, 23, AttributeTreatment::DenormalModes},
    {107, 23, AttributeTreatment::Drop}, // nooutline
    {108, 23, AttributeTreatment::Drop}, // flatten
};

/// The first release that has each of these.
namespace since {
inline constexpr unsigned sameSignFlag = 20;
inline constexpr unsigned flagsOnFloatResize = 20;
inline constexpr unsigned errnoMemory = 21;
inline constexpr unsigned unsizedLifetimeMarkers = 22;
inline constexpr unsigned flagsOnIntegerToFloat = 23;
inline constexpr unsigned bareUniformWorkGroupSize = 23;
inline constexpr unsigned chipInTriple = 23;
} // namespace since

/// Codes that only later releases have a name for.
namespace later {
inline constexpr uint64_t castPointerToAddress = 13;
inline constexpr unsigned firstDebugRecord = 61, lastDebugRecord = 66;
inline constexpr unsigned moduleGuidList = 20;
inline constexpr unsigned targetType = 26;
inline constexpr uint64_t assignmentIdMetadata = 38;
} // namespace later

} // namespace bcresolve
