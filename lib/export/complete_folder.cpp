#include "export/complete_folder.h"

#include "export/control_bitcode.h"
#include "plan/releases.h"

namespace bcresolve {
namespace {

/// Contents by stem.
using Generated = std::map<std::string, std::string>;

constexpr const char *suffixes[] = {".bc", ".amdgcn.bc"};

Generated retiredLibraries(const Install &install, const BitcodeSummary &ocml) {
  Generated files;
  for (const StringRef stem : droppedLibraries(install))
    files.emplace(stem, emptyBitcode(ocml));
  return files;
}

Generated missingControls(const Install &install, const BitcodeSummary &ocml) {
  Generated files;
  Settings settings;
  const auto add = [&](Control control) {
    if (const std::string stem = controlStem(control, settings); !install.has(stem))
      files.emplace(stem, controlBitcode(control, settings, ocml));
  };
  for (const bool on : {false, true}) {
    settings.daz = settings.unsafeMath = settings.finiteOnly = settings.correctlyRoundedSqrt = on;
    settings.waveSize = on ? 64 : 32;
    for (const Control control : allControls)
      if (control != Control::Isa && control != Control::Abi)
        add(control);
  }

  // An install that has ISA or ABI files has all that its libraries can serve.
  if (!install.isBundle())
    return files;
  for (const StringRef name : knownProcessorNames()) {
    settings.target.processor = *findProcessor(name);
    settings.isaNumber = settings.target.processor.isaNumber;
    add(Control::Isa);
  }
  if (!install.codeObjectVersions().empty())
    return files;
  const unsigned newest =
      install.knowsAbiVersions ? newestCodeObjectVersion : oldestCodeObjectVersion;
  for (unsigned version = oldestCodeObjectVersion; version <= newest; ++version) {
    settings.codeObjectVersion = version;
    add(Control::Abi);
  }
  return files;
}

} // namespace

Expected<Translation> translateWhole(const System &system, const Install &install,
                                     std::optional<unsigned> reader) {
  const std::vector<std::string> all(install.stems.begin(), install.stems.end());
  std::vector<std::string> needed;
  if (install.has("ockl"))
    needed.emplace_back("ockl");
  return translateInstall(system, install, reader, needed, all);
}

FolderContents completeFolder(const Install &install, Translation translation) {
  Generated generated = std::move(translation.files);
  generated.merge(retiredLibraries(install, translation.ocml));
  generated.merge(missingControls(install, translation.ocml));

  FolderContents contents;
  // By the real folder, so that moving the link /opt/rocm cannot change a running program's
  // install.
  for (const std::string &stem : install.stems)
    for (const char *suffix : suffixes)
      if (!generated.count(stem))
        contents.links.emplace(stem + suffix,
                               joinPath(install.realDirectory, stem + install.suffix));
  for (auto &[stem, bytes] : generated) {
    contents.files.emplace(stem + suffixes[0], std::move(bytes));
    contents.links.emplace(stem + suffixes[1], stem + suffixes[0]);
  }
  return contents;
}

} // namespace bcresolve
