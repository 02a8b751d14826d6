#include "resolver/fingerprint.h"

#include <bcresolve/version.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/ErrorHandling.h>

#include <link.h>

namespace bcresolve {
namespace {

/// The notes, with the build ID among them, of the loaded file that holds `code`.
std::string notesOfFileWith(const void *code) {
  struct Query {
    uintptr_t address;
    std::string notes;
  } query{reinterpret_cast<uintptr_t>(code), {}};
  const auto visit = [](dl_phdr_info *file, size_t /*size*/, void *data) {
    auto &query = *static_cast<Query *>(data);
    const ArrayRef<ElfW(Phdr)> segments(file->dlpi_phdr, file->dlpi_phnum);
    if (llvm::none_of(segments, [&](const ElfW(Phdr) & segment) {
          return segment.p_type == PT_LOAD &&
                 query.address - (file->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
        }))
      return 0;
    for (const ElfW(Phdr) &segment : segments)
      if (segment.p_type == PT_NOTE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
        query.notes.append(reinterpret_cast<const char *>(file->dlpi_addr + segment.p_vaddr),
                           segment.p_memsz);
    return 1;
  };
  dl_iterate_phdr(visit, &query);
  return query.notes;
}

// At load, since the loader's lock is not safe across a fork.
const std::string ownBuild = notesOfFileWith(reinterpret_cast<const void *>(&notesOfFileWith));
const std::string llvmBuild =
    notesOfFileWith(reinterpret_cast<const void *>(&llvm::remove_fatal_error_handler));

template <typename Value> std::string spell(const std::optional<Value> &value) {
  return value ? std::to_string(*value) : "";
}

void addRequest(Digest &digest, const Request &request) {
  // This names every member, so that a new one does not compile until it has been considered.
  const auto &[language, waveSize, codeObjectVersion, daz, finiteOnly, unsafeMath,
               correctlyRoundedSqrt, asan, lowerMath, fpContract, features, llvmMajor, strict] =
      request;
  digest.add(languageName(language)).add(spell(waveSize)).add(spell(codeObjectVersion));
  for (const auto &each :
       {daz, finiteOnly, unsafeMath, correctlyRoundedSqrt, lowerMath, fpContract})
    digest.add(spell(each));
  digest.add(features);
  digest.add(asan.value_or(false) ? "asan" : "");
  digest.add(spell(llvmMajor));
  // It decides whether there is code, but not what that is.
  std::ignore = strict;
}

} // namespace

Digest &Digest::add(StringRef bytes) {
  // The length keeps ("ab", "c") apart from ("a", "bc").
  hasher_.update(std::to_string(bytes.size()) + ":");
  hasher_.update(bytes);
  return *this;
}

std::string Digest::finish() {
  return llvm::toHex(hasher_.final(), /*LowerCase=*/true);
}

Fingerprinter::Fingerprinter(System system, const Request &request,
                             std::function<std::string()> codeGenerator)
    : system_(std::move(system)), request_(request), codeGenerator_(std::move(codeGenerator)) {}

Digest Fingerprinter::begin(StringRef target) const {
  if (setting_.empty()) {
    Digest setting;
    setting.add(BCRESOLVE_VERSION).add(ownBuild).add(LLVM_VERSION_STRING).add(llvmBuild);
    setting.add(codeGenerator_ ? codeGenerator_() : "");
    addRequest(setting, request_);
    setting_ = setting.finish();
  }
  return Digest().add(setting_).add(target);
}

std::string Fingerprinter::digestOf(const Install &install) const {
  Digest digest;
  for (const std::string &stem : install.stems) {
    digest.add(stem);
    const std::string path = install.pathOf(stem);
    const auto stamp = install.stamps.find(path);
    if (const auto contents = llvm::expectedToOptional(system_.read(path)))
      digest.add((*contents)->getBuffer());
    // The link used what the file held before, which is gone.
    if (stamp != install.stamps.end() && system_.stamp(path) != stamp->second)
      digest.add(compose("{0} {1}", stamp->second.inode, stamp->second.statusChanged));
  }
  return digest.finish();
}

const std::string &
Fingerprinter::knownDigestOf(const std::shared_ptr<const Install> &install) const {
  for (const auto &[known, digest] : digests_)
    if (known.lock() == install)
      return digest;
  llvm::erase_if(digests_, [](const auto &each) { return each.first.expired(); });
  return digests_.emplace_back(install, digestOf(*install)).second;
}

std::string Fingerprinter::ofInstall(StringRef target,
                                     const std::shared_ptr<const Install> &install) const {
  const std::lock_guard lock(mutex_);
  return begin(target).add(install ? knownDigestOf(install) : "").finish();
}

std::string Fingerprinter::ofSearch(StringRef target, const Choice &choice) const {
  const std::vector<std::shared_ptr<const Install>> installs = choice.search->installs();
  const std::lock_guard lock(mutex_);
  Digest digest = begin(target).add(std::to_string(choice.brokenInstalls));
  for (const std::shared_ptr<const Install> &install : installs)
    digest.add(knownDigestOf(install));
  return digest.finish();
}

} // namespace bcresolve
