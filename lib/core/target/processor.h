// What is known of each AMD GPU. LLVM's own table will not do: a host's LLVM may be older than the
// libraries, and a newer one forgets processors that the libraries still serve.
#pragma once

#include "support/text.h"

namespace bcresolve {

struct Processor {
  std::string name;
  /// The value of __oclc_ISA_version: 1000 x major + 100 x minor + stepping.
  unsigned isaNumber = 0;
  bool hasXnack = false;
  bool hasSramEcc = false;
  /// Its code is always fit for xnack, so the setting is in a target's name and changes nothing.
  bool alwaysReplays = false;
  /// Before this LLVM the sramecc setting changes nothing either; 0 for no such limit.
  unsigned firstLlvmWithSramEcc = 0;
  bool hasWave32 = false;
  bool hasWave64 = false;
  /// Whether clang flushes f32 denormals unless told otherwise, because they are slow.
  bool flushesDenormals = false;
  /// The generic target whose code it runs; empty if there is none.
  std::string family;
  /// The first and last LLVM major that know it; 0 for unknown and for "still does".
  unsigned firstLlvm = 0;
  unsigned lastLlvm = 0;
  /// False for a well-formed name that is not in the table, whose fields are inferred from it.
  bool known = false;

  bool isGeneric() const { return endsWith(name, "-generic"); }
  bool hasImages() const {
    const unsigned series = isaNumber / 100;
    return series != 94 && series != 95 && series != 125;
  }
  unsigned defaultWaveSize() const { return hasWave32 ? 32 : 64; }
};

/// Takes a lower-case name or alias; nothing if it does not have the form of one.
std::optional<Processor> findProcessor(StringRef name);

/// Empty for a number that is newer than the table. LLVM's own function crashes on those.
StringRef processorWithElfNumber(unsigned number);

/// The names in the table, without aliases.
std::vector<StringRef> knownProcessorNames();

/// The known name or alias that `name` is probably a slip for.
std::optional<std::string> suggestProcessor(StringRef name);

/// (9, 0, 10) gives "gfx90a".
std::string processorName(unsigned major, unsigned minor, unsigned stepping);

} // namespace bcresolve
