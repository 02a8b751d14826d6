// The files that a caller hands in.
#include "capi/handles.h"
#include "object/code_object.h"
#include "support/fork_lock.h"

#include <llvm/Support/Path.h>

#include <array>
#include <cstdio>
#include <sys/stat.h>

using namespace bcresolve;

namespace {

/// A library for many chips is larger than any module.
uint64_t limitFor(StringRef start) {
  return (isHostFile(start) ? 4 : 1) * System::maxFileSize;
}

Error tooLarge(StringRef name, uint64_t limit) {
  return fail(BCR_ERROR_INVALID_MODULE,
              compose("{0} is larger than the limit of {1} MiB", name, limit >> 20),
              "check that it is the right file, or split the module");
}

std::optional<Language> languageOf(StringRef path) {
  if (path.ends_with_insensitive(".hip"))
    return Language::Hip;
  return path.ends_with_insensitive(".cl") ? std::optional(Language::OpenCl) : std::nullopt;
}

/// Unlike a library, a module may come from a pipe, so its size is not known beforehand.
Expected<std::string> readStream(const char *path) {
  const auto failure = [&](int error) {
    return fail(
        BCR_ERROR_IO,
        compose("cannot read {0}: {1}", quote(path), std::generic_category().message(error)),
        "name a readable file, such as a .bc or .ll");
  };
  const ForkUnlock window;
  const std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path, "rbe"), std::fclose);
  if (!file)
    return failure(errno);
  struct stat status = {};
  const uint64_t knownSize = fstat(fileno(file.get()), &status) == 0 ? status.st_size : 0;
  std::string contents;
  std::array<char, 16384> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    const uint64_t limit = limitFor(contents.empty() ? StringRef(block.data(), size) : contents);
    if (std::max(knownSize, contents.size() + size) > limit)
      return tooLarge(path, limit);
    if (contents.empty())
      contents.reserve(knownSize);
    contents.append(block.data(), size);
  }
  if (std::ferror(file.get()))
    return failure(errno);
  return contents;
}

} // namespace

bcr_error *bcr_module_from_file(const char *path, bcr_module **out) {
  return produce(out, [&](Journal &) -> Expected<bcr_module *> {
    if (Error error = requireArguments({{"path", path}}))
      return error;
    const System system(processEnvironment());
    const std::string file = system.expandHome(path);
    Expected<std::string> contents = readStream(file.c_str());
    if (!contents)
      return contents.takeError();
    Input input = Input::of(path, std::move(*contents));
    input.path = system.realPath(file);
    if (const std::optional<Language> language = languageOf(file))
      input.source = std::make_shared<const SourceOptions>(SourceOptions{
          *language, system.realPath(llvm::sys::path::parent_path(system.absolute(file)))});
    return new bcr_module{std::move(input)};
  });
}

bcr_error *bcr_module_from_memory(const void *data, size_t size, const char *name,
                                  bcr_module **out) {
  return produce(out, [&](Journal &) -> Expected<bcr_module *> {
    if (Error error = requireArguments({{"data", data}}))
      return error;
    const std::string shownName = name && *name ? name : "the module";
    if (const uint64_t limit = limitFor({static_cast<const char *>(data), size}); size > limit)
      return tooLarge(shownName, limit);
    return new bcr_module{Input::of(shownName, {static_cast<const char *>(data), size})};
  });
}

void bcr_module_destroy(bcr_module *module) {
  delete module;
}
