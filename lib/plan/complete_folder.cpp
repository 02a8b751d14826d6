#include "plan/complete_folder.h"

#include "plan/control_bitcode.h"
#include "support/output_file.h"
#include "support/private_folder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamWriter.h>
#include <llvm/Support/FileSystem.h>

namespace bcresolve {
namespace {

/// Contents by stem.
using Generated = std::map<std::string, std::string>;

constexpr const char *suffixes[] = {".bc", ".amdgcn.bc"};

/// A module that defines nothing, in the form of `controlBitcode`.
std::string emptyBitcode(const BitcodeSummary &sibling) {
  constexpr unsigned abbreviationWidth = 4;
  llvm::SmallVector<char, 512> bytes;
  {
    llvm::BitstreamWriter writer(bytes);
    for (unsigned char byte : StringRef("BC\xC0\xDE").bytes())
      writer.Emit(byte, 8);
    writer.EnterSubblock(llvm::bitc::MODULE_BLOCK_ID, abbreviationWidth);
    writer.EmitRecord(llvm::bitc::MODULE_CODE_VERSION, std::array<unsigned, 1>{1});
    writer.EmitRecord(llvm::bitc::MODULE_CODE_TRIPLE, llvm::arrayRefFromStringRef(sibling.triple));
    writer.EmitRecord(llvm::bitc::MODULE_CODE_DATALAYOUT,
                      llvm::arrayRefFromStringRef(sibling.dataLayout));
    writer.ExitBlock();
  }
  return {bytes.begin(), bytes.end()};
}

Generated retiredLibraries(const Install &install) {
  // In ROCm 6.4, which LLVM 19 built, hip.bc defines nothing. An older install that lacks it is
  // damaged, and an empty one would hide that.
  constexpr unsigned firstLlvmWithEmptyHip = 19;
  Generated files;
  for (const StringRef stem : {"hc", "irif", "hip"})
    if (!install.has(stem) && (stem != "hip" || install.ocml.llvmMajor >= firstLlvmWithEmptyHip))
      files.emplace(stem, emptyBitcode(install.ocml));
  return files;
}

Generated missingControls(const Install &install) {
  Generated files;
  Settings settings;
  const auto add = [&](Control control) {
    if (const std::string stem = controlStem(control, settings); !install.has(stem))
      files.emplace(stem, controlBitcode(control, settings, install.ocml));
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

Error placeLink(const std::string &path, const std::string &target) {
  const std::error_code error = llvm::sys::fs::create_link(target, path);
  // The folder's name determines the target, so a link that is there already is the same.
  if (!error || error == std::errc::file_exists)
    return Error::success();
  return fail(BCR_ERROR_IO, compose("cannot make {0}: {1}", path, error.message()), "");
}

Error placeFile(const System &system, const std::string &path, StringRef contents) {
  const auto old = llvm::expectedToOptional(system.read(path));
  return old && (*old)->getBuffer() == contents ? Error::success()
                                                : writeFileAtomically(path, contents);
}

} // namespace

Expected<std::string> completeFolder(const System &system, const Install &install) {
  Generated generated = retiredLibraries(install);
  generated.merge(missingControls(install));

  // By the real folder, so that moving the link /opt/rocm cannot change a running program's
  // install.
  std::map<std::string, std::string> links;
  for (const std::string &stem : install.stems)
    for (const char *suffix : suffixes)
      links.emplace(stem + suffix, joinPath(install.realDirectory, stem + install.suffix));
  for (const auto &[stem, contents] : generated)
    links.emplace(stem + suffixes[1], stem + suffixes[0]);

  std::string identity;
  for (const auto *entries : {&links, &generated})
    for (const auto &[name, value] : *entries)
      identity.append(name).append(1, '\0').append(value).append(1, '\0');

  return fillPrivateFolder(system, identity, [&](const std::string &folder) -> Error {
    for (const auto &[stem, contents] : generated)
      if (Error error = placeFile(system, joinPath(folder, stem + suffixes[0]), contents))
        return error;
    for (const auto &[name, target] : links)
      if (Error error = placeLink(joinPath(folder, name), target))
        return error;
    return Error::success();
  });
}

} // namespace bcresolve
