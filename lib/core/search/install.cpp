#include "search/install.h"

#include "search/layouts.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {
namespace {

constexpr llvm::StringLiteral oldSuffix = ".amdgcn.bc";

/// Goes by one naming only: a folder with both may hold two generations.
std::optional<StringRef> chooseSuffix(ArrayRef<std::string> names) {
  for (const char *stem : {"ocml", "ockl", "oclc_finite_only_off"})
    for (StringRef suffix : {StringRef(".bc"), StringRef(oldSuffix)})
      if (llvm::is_contained(names, stem + suffix.str()))
        return suffix;
  return std::nullopt;
}

std::vector<StringRef> stemEndings(const Install &install, StringRef prefix) {
  std::vector<StringRef> endings;
  for (StringRef stem : install.stems)
    if (stem.consume_front(prefix))
      endings.push_back(stem);
  return endings;
}

Error unreadable(StringRef path, Error error) {
  std::error_code code;
  std::string reason;
  llvm::handleAllErrors(std::move(error), [&](const llvm::ErrorInfoBase &info) {
    code = info.convertToErrorCode();
    reason = info.message();
  });
  if (!isShortage(code))
    return damagedLibrary(path, reason);
  return fail(code == std::errc::not_enough_memory ? BCR_ERROR_OUT_OF_MEMORY : BCR_ERROR_IO,
              compose("cannot read {0}: {1}", path, reason), shortageAdvice);
}

Error probe(const System &system, Install &install) {
  Expected<LibraryFile> ocml = readLibraryFile(system, install.pathOf("ocml"));
  if (!ocml)
    return ocml.takeError();
  install.knowsAbiVersions = !install.codeObjectVersions().empty();
  if (!install.knowsAbiVersions && install.has("ockl")) {
    Expected<LibraryFile> ockl = readLibraryFile(system, install.pathOf("ockl"));
    if (!ockl)
      return ockl.takeError();
    install.knowsAbiVersions = ockl->summary.mentions("__oclc_ABI_version");
  }
  install.ocml = std::move(ocml->summary);
  return Error::success();
}

} // namespace

std::vector<std::string> Install::targets() const {
  std::vector<std::string> names;
  for (StringRef ending : stemEndings(*this, isaStemPrefix))
    names.push_back("gfx" + ending.str());
  // Within one length, text order is version order, hex digits included. Generics come last.
  llvm::sort(names, [](const std::string &left, const std::string &right) {
    return left.size() == right.size() ? left < right : left.size() < right.size();
  });
  return names;
}

std::vector<unsigned> Install::codeObjectVersions() const {
  std::vector<unsigned> versions;
  for (StringRef ending : stemEndings(*this, abiStemPrefix))
    if (const auto value = parseUnsigned(ending))
      versions.push_back(*value / 100);
  return versions;
}

bool Install::isBundle() const {
  const auto first = stems.lower_bound(std::string_view(isaStemPrefix));
  return first == stems.end() || !startsWith(*first, isaStemPrefix);
}

std::string Install::identity() const {
  std::string text = realDirectory;
  for (const auto &[path, stamp] : stamps)
    text.append(reinterpret_cast<const char *>(&stamp), sizeof stamp);
  return text;
}

bool Install::hasChanged(const System &system) const {
  return llvm::any_of(stamps, [&](const auto &entry) {
    return system.stamp(entry.first).value_or(FileStamp()) != entry.second;
  });
}

std::string Install::selector() const {
  return isInMemory ? librariesOptionName() : namedBy ? optionName(*namedBy) : "ROCM_PATH";
}

std::string Install::adviseInstead(StringRef wanted) const {
  return compose(isInMemory ? "put the libraries of {0} in {1}"
                            : "install {0}, and point {1} at it",
                 wanted, selector());
}

llvm::ErrorOr<std::shared_ptr<const Install>> openInstall(const System &system, StringRef directory,
                                                          std::optional<Option> namedBy) {
  const auto names = system.list(directory);
  if (!names)
    return names.getError();
  const std::optional<StringRef> suffix = chooseSuffix(*names);
  if (!suffix)
    return std::shared_ptr<const Install>();

  auto install = std::make_shared<Install>();
  install->directory = directory.str();
  install->realDirectory = system.realPath(directory);
  install->root = installRootOf(directory);
  install->suffix = suffix->str();
  install->namedBy = namedBy;
  install->isInMemory = system.isInMemory();
  for (StringRef name : *names) {
    if (endsWith(name, oldSuffix) != (*suffix == oldSuffix) || !name.consume_back(*suffix))
      continue;
    install->stems.emplace(name);
  }
  const auto record = [&](const std::string &path) {
    install->stamps.emplace(path, system.stamp(path).value_or(FileStamp()));
  };
  record(install->directory);
  for (StringRef stem : install->stems)
    if (!startsWith(stem, "oclc_"))
      record(install->pathOf(stem));
  if (Error error = probe(system, *install))
    install->damage = takeDiagnostic(std::move(error));
  return std::shared_ptr<const Install>(std::move(install));
}

Expected<LibraryFile> readLibraryFile(const System &system, StringRef path) {
  auto contents = system.read(path);
  if (!contents)
    return unreadable(path, contents.takeError());
  Expected<BitcodeSummary> summary = summariseLibrary((*contents)->getBuffer(), path);
  if (!summary)
    return summary.takeError();
  return LibraryFile{std::move(*contents), std::move(*summary)};
}

} // namespace bcresolve
