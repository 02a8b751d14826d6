// The options' setters. All go through the table of support/options.h.
#include "capi/handles.h"

#include <charconv>

using namespace bcresolve;

namespace {

using OptionValue = std::optional<StringRef>;

/// `what` is for the error if no row `matches`.
template <typename Match, typename Name>
bcr_error *setRow(bcr_options *options, Match matches, const Name &what, OptionValue value) {
  return update("options", options, [&]() -> Error {
    const FrontEndScope scope(options->frontEnd);
    const OptionRow *row = llvm::find_if(optionTable(), matches);
    if (row == optionTable().end())
      return invalidArgument(compose("{0} is not an option", what));
    return setOption(*options, *row, value);
  });
}

bcr_error *setText(bcr_options *options, Option member, const char *text) {
  return setRow(
      options, [&](const OptionRow &row) { return row.member == member; }, "",
      text ? OptionValue(text) : std::nullopt);
}

/// Without the heap, since nothing here may throw.
bcr_error *setNumber(bcr_options *options, Option member, double number) {
  std::array<char, 32> text = {};
  *std::to_chars(text.data(), &text.back(), number).ptr = '\0';
  return setText(options, member, number == 0 ? nullptr : text.data());
}

} // namespace

bcr_error *bcr_options_create(bcr_options **out) {
  return produce(out, [](Journal &) { return new bcr_options{}; });
}

void bcr_options_destroy(bcr_options *options) {
  delete options;
}

bcr_error *bcr_options_set(bcr_options *options, const char *name, const char *value) {
  const StringRef wanted = name ? name : "NULL";
  return setRow(
      options, [&](const OptionRow &row) { return row.name == wanted; }, wanted,
      value ? OptionValue(value) : std::nullopt);
}

const char *bcr_option_get(size_t index, bcr_option_fact fact) {
  if (index >= optionTable().size() || rawValue(fact) > BCR_OPTION_HELP)
    return nullptr;
  const OptionRow &row = optionTable()[index];
  return std::array{row.name, row.flags, row.value, row.group, row.commands, row.help}[fact];
}

bcr_error *bcr_options_set_switch(bcr_options *options, bcr_switch which, bool on) {
  const long number = rawValue(which);
  return setRow(
      options, [&](const OptionRow &row) { return row.number == number; }, number, on ? "1" : "0");
}

bcr_error *bcr_options_set_device_lib_path(bcr_options *options, const char *path) {
  return setText(options, &Options::deviceLibPath, path);
}

bcr_error *bcr_options_set_rocm_path(bcr_options *options, const char *path) {
  return setText(options, &Options::rocmPath, path);
}

bcr_error *bcr_options_set_sysroot(bcr_options *options, const char *path) {
  return setText(options, &Options::sysroot, path);
}

bcr_error *bcr_options_set_hip_library(bcr_options *options, const char *path) {
  return setText(options, &Options::hipLibrary, path);
}

bcr_error *bcr_options_set_cache_dir(bcr_options *options, const char *path) {
  return setText(options, &Options::cacheDir, path);
}

bcr_error *bcr_options_set_features(bcr_options *options, const char *features) {
  return setText(options, &Options::features, features);
}

bcr_error *bcr_options_set_llvm_major(bcr_options *options, unsigned major) {
  return setNumber(options, &Options::llvmMajor, major);
}

bcr_error *bcr_options_set_wave_size(bcr_options *options, unsigned size) {
  return setNumber(options, &Options::waveSize, size);
}

bcr_error *bcr_options_set_code_object_version(bcr_options *options, unsigned version) {
  return setNumber(options, &Options::codeObjectVersion, version);
}

bcr_error *bcr_options_set_timeout(bcr_options *options, double seconds) {
  return setNumber(options, &Options::timeout, seconds);
}

bcr_error *bcr_options_set_language(bcr_options *options, bcr_language language) {
  if (rawValue(language) > BCR_LANGUAGE_OPENMP)
    return setNumber(options, &Options::language, rawValue(language));
  return setText(options, &Options::language, languageName(static_cast<Language>(language)));
}

bcr_error *bcr_options_set_spelling(bcr_options *options, bcr_spelling spelling) {
  return update("options", options, [&]() -> Error {
    constexpr FrontEnd frontEnds[] = {FrontEnd::C, FrontEnd::Command, FrontEnd::Python};
    if (rawValue(spelling) >= std::size(frontEnds))
      return invalidArgument(compose("{0} is not a bcr_spelling", rawValue(spelling)));
    options->frontEnd = frontEnds[spelling];
    return Error::success();
  });
}

bcr_error *bcr_options_set_environment(bcr_options *options, const char *const *entries) {
  return update("options", options, [&] {
    options->environment = entries ? std::optional(parseEnvironment(entries)) : std::nullopt;
    return Error::success();
  });
}
