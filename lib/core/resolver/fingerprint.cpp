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

Fingerprinter::Fingerprinter(System system, Options options,
                             std::function<std::string()> codeGenerator)
    : system_(std::move(system)), options_(std::move(options)),
      codeGenerator_(std::move(codeGenerator)) {}

const std::string &Fingerprinter::ofBuild() const {
  const std::lock_guard lock(mutex_);
  if (build_.empty()) {
    Digest digest;
    digest.add(BCRESOLVE_VERSION).add(ownBuild).add(LLVM_VERSION_STRING).add(llvmBuild);
    build_ = digest.add(codeGenerator_ ? codeGenerator_() : "").finish();
  }
  return build_;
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

std::string Fingerprinter::ofSearch(StringRef target,
                                    ArrayRef<std::shared_ptr<const Install>> installs,
                                    size_t brokenInstalls) const {
  Digest digest;
  digest.add(ofBuild()).add(target).add(std::to_string(brokenInstalls));
  for (const OptionRow &row : optionTable())
    if (row.shapesLink)
      digest.add(optionText(options_, row));
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<const Install> &install : installs) {
    auto &known = digests_[install->realDirectory];
    if (known.first != install->identity())
      known = {install->identity(), digestOf(*install)};
    digest.add(known.second);
  }
  return digest.finish();
}

} // namespace bcresolve
