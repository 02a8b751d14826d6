#include "checks/contents.h"

#include "object/kpack.h"
#include "protocol/exchange.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Path.h>

namespace bcresolve {
namespace {

Expected<Bundle> entriesOf(const Input &file) {
  if (!isBundle(*file.contents))
    return Bundle{{{"", *file.contents}}};
  Expected<Bundle> bundle = readBundle(*file.contents, file.name);
  if (!bundle || !bundle->entries.empty() || bundle->hasSpirv || !bundle->kpackPaths.empty())
    return bundle;
  if (bundle->isHollow)
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} has only the heading of its GPU code, as a separate file of debug "
                        "information does",
                        file.name),
                "give the library or the program itself");
  return fail(BCR_ERROR_INVALID_MODULE,
              compose("{0} is an offload bundle with nothing for an AMD GPU", file.name),
              "build it with --offload-arch=gfx90a, or your own target");
}

std::string nameOf(const BundleEntry &entry, const Input &file) {
  return entry.target.empty() ? file.name : compose("{0} ({1})", file.name, entry.target);
}

bool isBitcodeEntry(const BundleEntry &entry) {
  return !entry.target.empty() && llvm::identify_magic(entry.contents) == llvm::file_magic::bitcode;
}

/// Bitcode has no figures until it is compiled.
Expected<CodeObjectFacts> compileEntry(const Driver &driver, const BundleEntry &entry,
                                       const std::string &name) {
  Journal journal;
  const Job job{Product::CodeObject, {Input::of(name, entry.contents.str())}, {}, {entry.target}};
  Expected<Artefacts> compiled = driver.run(job, journal);
  return compiled ? readCodeObject(*compiled->bytes, name) : compiled.takeError();
}

Error addEntry(const Driver &driver, const BundleEntry &entry, const std::string &name,
               Contents &contents) {
  if (!isBitcodeEntry(entry))
    return readCodeObject(entry.contents, name).moveInto(contents.objects.emplace_back());
  CodeObjectFacts facts;
  if (Error error = compileEntry(driver, entry, name).moveInto(facts)) {
    const Diagnostic cause = takeDiagnostic(std::move(error));
    contents.checks.push_back(skipped(
        "code",
        compose("{0} is LLVM bitcode that does not compile alone: {1}", name, cause.message),
        "give all of the program's objects to `bcresolve compile`, and inspect the result"));
    facts.processor = StringRef(entry.target).split(':').first.str();
  } else {
    contents.checks.push_back(
        passed("code",
               compose("{0} is LLVM bitcode; its figures are those of `bcresolve compile`", name)));
  }
  facts.isRelocatable = true;
  contents.objects.push_back(std::move(facts));
  return Error::success();
}

/// A library has a code object for each of its source files.
void summarise(Contents &contents) {
  llvm::MapVector<std::string, size_t, std::map<std::string, unsigned>> kernels;
  for (const CodeObjectFacts &object : contents.objects)
    if (object.codeObjectVersion != 0)
      kernels[compose("{0}, code object version {1}", object.target(), object.codeObjectVersion)] +=
          object.kernels.size();
  for (const auto &[kind, count] : kernels)
    contents.checks.push_back(
        passed("code", compose("{0}, {1} kernel{2}", kind, count, count == 1 ? "" : "s")));
  if (contents.bundle.hasSpirv)
    contents.checks.push_back(
        passed("code", "SPIR-V (amdgcnspirv), which HIP 6.4 and later compile as they load it"));
}

/// The files in the folder that `path` could stand for.
std::vector<std::string> matchesOf(const System &system, StringRef path) {
  const auto [start, end] = path.split(kpackPlaceholder);
  const StringRef folder = start.take_front(start.rfind('/') + 1);
  std::vector<std::string> found;
  if (const auto names = system.list(folder))
    for (const std::string &name : *names)
      if (std::string whole = folder.str() + name; startsWith(whole, start) && endsWith(whole, end))
        found.push_back(std::move(whole));
  llvm::sort(found);
  return found;
}

} // namespace

Expected<Contents> readContents(const Driver &driver, const Input &file) {
  Contents contents;
  if (Error error = entriesOf(file).moveInto(contents.bundle))
    return error;
  for (const BundleEntry &entry : contents.bundle.entries)
    if (Error error = addEntry(driver, entry, nameOf(entry, file), contents))
      return error;
  summarise(contents);
  return contents;
}

Check findKpack(const System &system, const Input &file, ArrayRef<std::string> paths,
                const TargetId *device) {
  if (file.path.empty())
    return skipped("kpack", "its GPU code is in " + listInWords(paths, "or"),
                   "give the file by its path, to learn whether that is there");
  std::vector<std::string> sought, found;
  for (const std::string &given : paths) {
    llvm::SmallString<256> path(given);
    llvm::sys::path::make_absolute(llvm::sys::path::parent_path(file.path), path);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    const auto [start, end] = path.str().split(kpackPlaceholder);
    if (start == path) {
      sought.emplace_back(path);
      if (system.exists(path))
        found.emplace_back(path);
      continue;
    }
    sought.push_back(start.str() + (device ? device->processor.name : "*") + end.str());
    for (std::string &match : matchesOf(system, path)) {
      const StringRef chip = StringRef(match).slice(start.size(), match.size() - end.size());
      if (!device ||
          isOneOf(chip.split(':').first, {device->processor.name, device->processor.family}))
        found.push_back(std::move(match));
    }
  }
  if (!found.empty())
    return passed("kpack", compose("its GPU code is in {0}, which is there, and has not been read",
                                   listInWords(found)));
  return failed("kpack",
                fail(BCR_ERROR_MISSING_FILE,
                     compose("its GPU code is in {0}, which is absent", listInWords(sought, "or")),
                     compose("install the package that has this library's code for {0};\nif you "
                             "have copied the library, copy that file too",
                             device ? device->processor.name : "your GPU")));
}

Expected<std::string> disassemble(const Driver &driver, const Input &file, StringRef target) {
  std::optional<TargetId> wanted;
  if (!target.empty())
    if (Error error = parseTargetId(target).moveInto(wanted))
      return error;
  Expected<Bundle> bundle = entriesOf(file);
  if (!bundle)
    return bundle.takeError();
  std::vector<const BundleEntry *> entries;
  for (const BundleEntry &entry : bundle->entries)
    if (const StringRef chip = StringRef(entry.target).split(':').first;
        !wanted || chip.empty() ||
        isOneOf(chip, {wanted->processor.name, wanted->processor.family}))
      entries.push_back(&entry);
  if (entries.empty())
    return fail(BCR_ERROR_UNSUPPORTED_TARGET,
                compose("{0} has no machine code for {1}", file.name,
                        wanted ? wanted->str() : "an AMD GPU"),
                "run `bcresolve inspect` on it, to see what it has");
  std::vector<std::string> texts(entries.size());
  const auto request = [&](size_t index) {
    return DisassembleRequest{
        Input::of(nameOf(*entries[index], file), entries[index]->contents.str())};
  };
  const auto take = [&](size_t index, Reply<std::string> reply) {
    texts[index] = std::move(reply.result).value_or("");
    return reply.report.error ? fail(std::move(*reply.report.error)) : Error::success();
  };
  Activity activity{"the disassembly", "name one target",
                    Seconds(driver.options().timeout.value_or(3600))};
  if (Error error = askWorkers(driver.workers(), entries.size(), request, take, activity))
    return error;
  return llvm::join(texts, "\n");
}

} // namespace bcresolve
