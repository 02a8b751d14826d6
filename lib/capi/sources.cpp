// Modules that are HIP or OpenCL source.
#include "capi/handles.h"

#include <llvm/Support/Path.h>

using namespace bcresolve;

namespace {

/// A job that has the module keeps the options that it had then.
template <typename Change>
bcr_error *changeSource(bcr_module *module, const char *text, Change change) {
  return update("module", module, [&]() -> Error {
    if (Error error = requireArguments({{"text", text}}))
      return error;
    if (!module->source)
      return invalidArgument(compose("{0} is not HIP or OpenCL source", module->name));
    auto options = std::make_shared<SourceOptions>(*module->source);
    if (Error error = change(*options, StringRef(text)))
      return error;
    module->source = std::move(options);
    return Error::success();
  });
}

Error requireOneLine(const char *what, StringRef text) {
  if (!text.trim().empty() && text.trim().find_first_of("\r\n") == StringRef::npos)
    return Error::success();
  return fail(BCR_ERROR_INVALID_ARGUMENT, compose("{0} cannot be {1}", what, quote(text)),
              "give one line of text");
}

} // namespace

bcr_error *bcr_module_set_language(bcr_module *module, bcr_language language) {
  return update("module", module, [&]() -> Error {
    if (rawValue(language) > BCR_LANGUAGE_OPENCL)
      return invalidArgument("source can be only HIP or OpenCL");
    auto options = module->source ? *module->source : SourceOptions();
    options.language = static_cast<Language>(language);
    if (!module->source && !module->path.empty())
      options.folder = llvm::sys::path::parent_path(module->path).str();
    module->source = std::make_shared<const SourceOptions>(std::move(options));
    return Error::success();
  });
}

bool bcr_module_is_source(const bcr_module *module) {
  return module && module->source;
}

bcr_error *bcr_module_add_include_dir(bcr_module *module, const char *path) {
  return changeSource(module, path, [](SourceOptions &options, StringRef text) -> Error {
    // Usually an unset shell variable.
    if (text.empty())
      return fail(BCR_ERROR_INVALID_ARGUMENT, "an include folder is empty",
                  "give a path, or leave it out");
    const System system(processEnvironment());
    const std::string folder = system.absolute(system.expandHome(text));
    options.includeFolders.push_back(system.exists(folder) ? system.realPath(folder) : folder);
    return Error::success();
  });
}

bcr_error *bcr_module_add_define(bcr_module *module, const char *definition) {
  return changeSource(module, definition, [](SourceOptions &options, StringRef text) {
    options.defines.push_back(text.trim().str());
    return requireOneLine("a macro's definition", text);
  });
}

bcr_error *bcr_module_set_std(bcr_module *module, const char *standard) {
  return changeSource(module, standard, [](SourceOptions &options, StringRef text) {
    options.standard = text.trim().lower();
    return requireOneLine("the language's standard", text);
  });
}

bcr_error *bcr_module_add_header(bcr_module *module, const char *name, const void *data,
                                 size_t size) {
  return changeSource(module, name, [&](SourceOptions &options, StringRef text) -> Error {
    if (Error error = requireArguments({{"data", data}}))
      return error;
    if (text.empty() || text.starts_with("/") || llvm::is_contained(splitAt(text, '/'), ".."))
      return fail(BCR_ERROR_INVALID_ARGUMENT, compose("a header cannot be named {0}", quote(text)),
                  "give it a relative name with no \"..\", such as lib/util.h");
    options.headers[text.str()] = {static_cast<const char *>(data), size};
    return Error::success();
  });
}

bcr_error *bcr_module_add_name_expression(bcr_module *module, const char *expression) {
  return changeSource(module, expression, [](SourceOptions &options, StringRef text) -> Error {
    if (options.language != Language::Hip)
      return invalidArgument("only HIP has name expressions");
    options.names.push_back(text.str());
    return requireOneLine("a name expression", text);
  });
}
