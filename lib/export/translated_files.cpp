#include "export/translated_files.h"

#include "translate/newer_bitcode.h"

namespace bcresolve {

Expected<Translation> translateInstall(const System &system, const Install &install,
                                       std::optional<unsigned> reader, ArrayRef<std::string> needed,
                                       ArrayRef<std::string> optional) {
  Translation translation{{}, install.ocml};
  if (!reader || install.ocml.llvmMajor <= *reader)
    return translation;
  const auto translate = [&](const std::string &stem) -> Error {
    if (translation.files.count(stem))
      return Error::success();
    Expected<LibraryFile> file = readLibraryFile(system, install.pathOf(stem));
    if (!file)
      return file.takeError();
    auto copy = translatedFor(*reader, file->contents->getBuffer(), install.pathOf(stem));
    if (copy && *copy)
      translation.files.emplace(stem, std::move(**copy));
    return copy.takeError();
  };
  if (Error error = translate("ocml"))
    return error;
  for (const std::string &stem : needed)
    if (Error error = translate(stem))
      return error;
  for (const std::string &stem : optional)
    llvm::consumeError(translate(stem));
  if (const auto ocml = translation.files.find("ocml"); ocml != translation.files.end())
    if (Error error =
            summariseLibrary(ocml->second, install.pathOf("ocml")).moveInto(translation.ocml))
      return error;
  return translation;
}

} // namespace bcresolve
