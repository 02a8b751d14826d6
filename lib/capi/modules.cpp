// The files that a caller hands in.
#include "capi/handles.h"
#include "support/fork_lock.h"

#include <llvm/Support/Path.h>

#include <array>
#include <cstdio>
#include <sys/stat.h>

using namespace bcresolve;

namespace {

Error tooLarge(StringRef name) {
  return fail(BCR_ERROR_INVALID_MODULE,
              compose("{0} is larger than the limit of {1} MiB", name, System::maxFileSize >> 20),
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
  if (struct stat status = {}; fstat(fileno(file.get()), &status) == 0 &&
                               static_cast<uint64_t>(status.st_size) > System::maxFileSize)
    return tooLarge(path);
  std::string contents;
  std::array<char, 16384> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    if (contents.size() + size > System::maxFileSize)
      return tooLarge(path);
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
    if (size > System::maxFileSize)
      return tooLarge(shownName);
    return new bcr_module{Input::of(shownName, {static_cast<const char *>(data), size})};
  });
}

void bcr_module_destroy(bcr_module *module) {
  delete module;
}
