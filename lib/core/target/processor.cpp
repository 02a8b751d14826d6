#include "target/processor.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

enum Trait : unsigned { Xnack = 1, SramEcc = 2, Flush = 4, Gfx125 = 8 };

struct Row {
  const char *name;
  /// In a code object's header; 0 if it is not known, and the metadata must say.
  unsigned elfNumber;
  unsigned firstLlvm;
  unsigned traits = 0;
  const char *family = "";
  /// Only where the name does not yield it.
  unsigned isaNumber = 0;
  unsigned lastLlvm = 0;
};

// LLVM 9 stands for "9 or earlier": it wrote the oldest libraries that this code is tested with.
constexpr Row rows[] = {
    {"gfx600", 0x20, 9, Flush},
    {"gfx601", 0x21, 9, Flush},
    {"gfx602", 0x3a, 12, Flush},
    {"gfx700", 0x22, 9, Flush},
    {"gfx701", 0x23, 9, Flush},
    {"gfx702", 0x24, 9, Flush},
    {"gfx703", 0x25, 9, Flush},
    {"gfx704", 0x26, 9, Flush},
    {"gfx705", 0x3b, 12, Flush},
    {"gfx801", 0x28, 9, Xnack},
    {"gfx802", 0x29, 9, Flush},
    {"gfx803", 0x2a, 9, Flush},
    {"gfx805", 0x3c, 12, Flush},
    {"gfx810", 0x2b, 9, Xnack | Flush},
    {"gfx900", 0x2c, 9, Xnack, "gfx9-generic"},
    {"gfx902", 0x2d, 9, Xnack, "gfx9-generic"},
    {"gfx904", 0x2e, 9, Xnack, "gfx9-generic"},
    {"gfx906", 0x2f, 9, Xnack | SramEcc, "gfx9-generic"},
    {"gfx908", 0x30, 9, Xnack | SramEcc},
    {"gfx909", 0x31, 9, Xnack, "gfx9-generic"},
    {"gfx90a", 0x3f, 13, Xnack | SramEcc},
    {"gfx90c", 0x32, 12, Xnack, "gfx9-generic"},
    {"gfx940", 0x40, 15, Xnack | SramEcc, "gfx9-4-generic", 0, 20},
    {"gfx941", 0x4b, 17, Xnack | SramEcc, "gfx9-4-generic", 0, 20},
    {"gfx942", 0x4c, 17, Xnack | SramEcc, "gfx9-4-generic"},
    {"gfx950", 0x4f, 20, Xnack | SramEcc, "gfx9-4-generic"},
    {"gfx1010", 0x33, 9, Xnack, "gfx10-1-generic"},
    {"gfx1011", 0x34, 9, Xnack, "gfx10-1-generic"},
    {"gfx1012", 0x35, 9, Xnack, "gfx10-1-generic"},
    {"gfx1013", 0x42, 13, Xnack, "gfx10-1-generic"},
    {"gfx1030", 0x36, 11, 0, "gfx10-3-generic"},
    {"gfx1031", 0x37, 12, 0, "gfx10-3-generic"},
    {"gfx1032", 0x38, 12, 0, "gfx10-3-generic"},
    {"gfx1033", 0x39, 12, 0, "gfx10-3-generic"},
    {"gfx1034", 0x3e, 13, 0, "gfx10-3-generic"},
    {"gfx1035", 0x3d, 13, 0, "gfx10-3-generic"},
    {"gfx1036", 0x45, 15, 0, "gfx10-3-generic"},
    {"gfx1100", 0x41, 15, 0, "gfx11-generic"},
    {"gfx1101", 0x46, 15, 0, "gfx11-generic"},
    {"gfx1102", 0x47, 15, 0, "gfx11-generic"},
    {"gfx1103", 0x44, 15, 0, "gfx11-generic"},
    {"gfx1150", 0x43, 17, 0, "gfx11-generic"},
    {"gfx1151", 0x4a, 17, 0, "gfx11-generic"},
    {"gfx1152", 0x55, 19, 0, "gfx11-generic"},
    {"gfx1153", 0x58, 20, 0, "gfx11-generic"},
    {"gfx1154", 0, 23, 0, "gfx11-generic"},
    {"gfx1170", 0, 23, 0, "gfx11-7-generic"},
    {"gfx1171", 0, 23, 0, "gfx11-7-generic"},
    {"gfx1172", 0, 23, 0, "gfx11-7-generic"},
    {"gfx1200", 0x48, 18, 0, "gfx12-generic"},
    {"gfx1201", 0x4e, 18, 0, "gfx12-generic"},
    {"gfx1250", 0x49, 21, Xnack | SramEcc | Gfx125, "gfx12-5-generic"},
    {"gfx1250-strict", 0, 24, Xnack | SramEcc | Gfx125},
    {"gfx1251", 0x5a, 22, Xnack | SramEcc | Gfx125, "gfx12-5-generic"},
    {"gfx1310", 0, 23, 0, "gfx13-generic"},
    {"gfx9-generic", 0x51, 19, Xnack},
    {"gfx9-4-generic", 0x5f, 20, Xnack | SramEcc, "", 9402},
    {"gfx10-1-generic", 0x52, 19, Xnack},
    {"gfx10-3-generic", 0x53, 19},
    {"gfx11-generic", 0x54, 19, 0, "", 11003},
    {"gfx11-7-generic", 0, 23},
    {"gfx12-generic", 0x59, 19},
    {"gfx12-5-generic", 0, 23, Xnack | Gfx125},
    {"gfx13-generic", 0, 23, 0, "", 13100},
};

constexpr std::pair<const char *, const char *> aliases[] = {
    {"tahiti", "gfx600"},    {"pitcairn", "gfx601"}, {"verde", "gfx601"},
    {"hainan", "gfx602"},    {"oland", "gfx602"},    {"kaveri", "gfx700"},
    {"hawaii", "gfx701"},    {"kabini", "gfx703"},   {"mullins", "gfx703"},
    {"bonaire", "gfx704"},   {"carrizo", "gfx801"},  {"iceland", "gfx802"},
    {"tonga", "gfx802"},     {"fiji", "gfx803"},     {"polaris10", "gfx803"},
    {"polaris11", "gfx803"}, {"tongapro", "gfx805"}, {"stoney", "gfx810"},
};

std::optional<unsigned> isaNumberOf(std::optional<unsigned> major, std::optional<unsigned> minor,
                                    std::optional<unsigned> stepping) {
  if (!major || !minor || !stepping || *major < 6 || *major > 63 || *minor > 15)
    return std::nullopt;
  return 1000 * *major + 100 * *minor + *stepping;
}

/// Reads gfxMAJOR[-MINOR]-generic, or gfxMAJOR + two hex digits with an optional -variant.
std::optional<unsigned> isaNumberFromName(StringRef name) {
  if (!name.consume_front("gfx") || startsWith(name, "0") || endsWith(name, "-"))
    return std::nullopt;
  if (name.consume_back("-generic")) {
    const auto [major, minor] = name.split('-');
    return isaNumberOf(parseUnsigned(major), name.contains('-') ? parseUnsigned(minor) : 0, 0);
  }
  const auto [digits, variant] = name.split('-');
  // Without this, "gfx11-genric" and "gfx90a-xnack" would pass for processors.
  if (digits.size() < 3 || !(variant.empty() || variant == "strict"))
    return std::nullopt;
  return isaNumberOf(parseUnsigned(digits.drop_back(2)),
                     parseUnsigned(digits.take_back(2).take_front(), 16),
                     parseUnsigned(digits.take_back(), 16));
}

} // namespace

std::optional<Processor> findProcessor(StringRef name) {
  for (const auto &[alias, canonical] : aliases)
    if (name == alias)
      name = canonical;
  const std::optional<unsigned> isaNumber = isaNumberFromName(name);
  if (!isaNumber)
    return std::nullopt;

  const Row *row = llvm::find_if(rows, [&](const Row &each) { return name == each.name; });
  Processor processor;
  processor.known = row != std::end(rows);
  // An unknown processor gets the benefit of the doubt, except that gfx12.5 has no wave 64.
  const Row inferred = {"", 0, 0, Xnack | SramEcc | (*isaNumber / 100 == 125 ? Gfx125 : 0U)};
  if (!processor.known)
    row = &inferred;
  processor.name = name.str();
  processor.isaNumber = row->isaNumber ? row->isaNumber : *isaNumber;
  processor.hasXnack = row->traits & Xnack;
  processor.hasSramEcc = row->traits & SramEcc;
  processor.alwaysReplays = row->traits & Gfx125;
  processor.firstLlvmWithSramEcc = row->traits & Gfx125 ? 23 : 0;
  processor.hasWave32 = *isaNumber >= 10000;
  processor.hasWave64 = !(row->traits & Gfx125);
  processor.flushesDenormals = row->traits & Flush;
  processor.family = row->family;
  processor.firstLlvm = row->firstLlvm;
  processor.lastLlvm = row->lastLlvm;
  return processor;
}

StringRef processorWithElfNumber(unsigned number) {
  const Row *row = llvm::find_if(rows, [&](const Row &each) { return each.elfNumber == number; });
  return number != 0 && row != std::end(rows) ? row->name : "";
}

std::vector<StringRef> knownProcessorNames() {
  std::vector<StringRef> names;
  for (const Row &row : rows)
    names.emplace_back(row.name);
  return names;
}

std::optional<std::string> suggestProcessor(StringRef name) {
  // As HSA_OVERRIDE_GFX_VERSION writes it, or without the prefix.
  std::string spelt = "gfx" + name.str();
  if (const std::vector<StringRef> fields = splitAt(name, '.'); fields.size() == 3)
    spelt =
        processorName(parseUnsigned(fields[0]).value_or(0), parseUnsigned(fields[1]).value_or(0),
                      parseUnsigned(fields[2]).value_or(0));
  if (const auto meant = findProcessor(spelt); meant && meant->known)
    return meant->name;
  std::vector<StringRef> names = knownProcessorNames();
  for (const auto &alias : aliases)
    names.emplace_back(alias.first);
  return closestSpelling(name, names);
}

std::string processorName(unsigned major, unsigned minor, unsigned stepping) {
  return compose("gfx{0}{1:x-}{2:x-}", major, minor, stepping);
}

} // namespace bcresolve
