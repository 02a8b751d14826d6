#include "libraries/library_cache.h"

#include "support/file_being_read.h"
#include "translate/integer_variables.h"
#include "translate/newer_bitcode.h"

namespace bcresolve {
namespace {

Expected<unsigned> checkedControlValue(const llvm::StringMap<unsigned> &variables,
                                       const Install &install, Control control,
                                       const Settings &settings) {
  const std::string path = install.pathOf(controlStem(control, settings));
  const auto valueOf = [&](StringRef name) {
    return variables.count(name) ? std::optional(variables.lookup(name)) : std::nullopt;
  };
  const StringRef mainName = mainSymbol(control).name;
  const std::optional<unsigned> mainValue = valueOf(mainName);
  if (!mainValue && !isRetired(control, install))
    return damagedLibrary(path, compose("it does not define {0}", mainName));
  for (const ControlSymbol &symbol : controlSymbols) {
    const auto value = symbol.control == control ? valueOf(symbol.name) : std::nullopt;
    const unsigned expected = controlValue(symbol, settings);
    if (value && !(control == Control::Isa ? isIsaNumberOf(settings.target.processor, *value)
                                           : *value == expected))
      return damagedLibrary(path, compose("it sets {0} to {1}, where its name says {2}",
                                          symbol.name, *value, expected));
  }
  return mainValue.value_or(0);
}

} // namespace

LibraryCache::LibraryCache(const System &system, const SearchOptions &options)
    : system_(system), search_(std::make_shared<Search>(system, options)) {}

LibraryCache::~LibraryCache() = default;

Expected<CheckedFile> LibraryCache::checkOnce(const std::string &path, ValueReader readValue) {
  const std::lock_guard lock(mutex_);
  // An install does not watch its control files, which are many and hold no code.
  const std::optional<FileStamp> stamp = system_.stamp(path);
  if (const auto known = checkedFiles_.find(path);
      known != checkedFiles_.end() && known->second.stamp == stamp)
    return known->second;
  Expected<LibraryFile> file = readLibraryFile(system_, path);
  if (!file)
    return file.takeError();
  Expected<unsigned> value = readValue(*file);
  if (!value)
    return value.takeError();
  return checkedFiles_[path] = {file->summary.llvmMajor, *value, stamp};
}

Expected<CheckedFile> LibraryCache::checkControl(const Install &install, Control control,
                                                 const Settings &settings) {
  const std::string path = install.pathOf(controlStem(control, settings));
  return checkOnce(path, [&](const LibraryFile &file) -> Expected<unsigned> {
    const FileBeingRead note(path, file.contents->getBufferSize());
    auto variables = readIntegerVariables(file.contents->getBuffer(), path);
    if (!variables)
      return variables.takeError();
    return checkedControlValue(*variables, install, control, settings);
  });
}

Expected<CheckedFile> LibraryCache::checkLibrary(const std::string &path) {
  return checkOnce(path, [](const LibraryFile &) { return 0U; });
}

Error LibraryCache::checkTranslates(const std::string &path, unsigned reader) {
  const std::lock_guard lock(mutex_);
  if (translatable_.count({path, reader}))
    return Error::success();
  Expected<LibraryFile> file = readLibraryFile(system_, path);
  if (!file)
    return file.takeError();
  if (Error error = translatedFor(reader, file->contents->getBuffer(), path).takeError())
    return error;
  translatable_.emplace(path, reader);
  return Error::success();
}

void LibraryCache::makeRoomFor(size_t sets) {
  const std::lock_guard lock(mutex_);
  capacity_ = std::max(capacity_, sets);
}

std::shared_ptr<LibrarySet>
LibraryCache::librariesFor(const std::shared_ptr<const Install> &install,
                           const Settings &settings) {
  const std::string identity = settings.identity();
  const std::lock_guard lock(mutex_);
  const auto found = llvm::find_if(sets_, [&](const std::shared_ptr<LibrarySet> &set) {
    return &set->install() == install.get() && set->identity() == identity;
  });
  if (found != sets_.end())
    sets_.splice(sets_.begin(), sets_, found);
  else
    sets_.push_front(std::make_shared<LibrarySet>(system_, install, settings));
  if (sets_.size() > capacity_)
    sets_.pop_back();
  return sets_.front();
}

} // namespace bcresolve
