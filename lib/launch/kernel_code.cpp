#include "launch/kernel_code.h"

#include "object/bundle.h"

#include <llvm/Demangle/Demangle.h>

namespace bcresolve {
namespace {

using Demangler = llvm::ItaniumPartialDemangler;

/// Empty unless `symbol` is a C++ function's.
std::string demangledPart(const std::string &symbol,
                          char *(Demangler::*part)(char *, size_t *) const) {
  // The demangler recurses, and a name's text can grow as a power of its length.
  constexpr size_t longestSymbol = 1024;
  Demangler demangler;
  if (symbol.size() > longestSymbol || demangler.partialDemangle(symbol.c_str()))
    return "";
  const std::unique_ptr<char, void (*)(void *)> text((demangler.*part)(nullptr, nullptr),
                                                     std::free);
  return text ? text.get() : "";
}

Error checkLoadable(const KernelCode &code, const Input &file) {
  const CodeObjectFacts &object = code.object;
  if (object.isRelocatable)
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} is a relocatable object, not yet linked", file.name),
                "compile it first, which links it");
  if (object.codeObjectVersion < 4 || object.codeObjectVersion > 6)
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} has code object version {1}, and only 4 to 6 can be launched",
                        file.name, object.codeObjectVersion),
                "build it as version 5 (clang: -mcode-object-version=5)");
  if (!object.undefinedSymbols.empty())
    return fail(Diagnostic{BCR_ERROR_UNDEFINED_SYMBOL,
                           compose("{0} leaves {1} undefined", file.name,
                                   llvm::demangle(object.undefinedSymbols.front())),
                           "link it with what it calls, as compiling its LLVM IR here does"}
                    .mentionOthers(object.undefinedSymbols));
  if (!code.kernel.isExported)
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} does not export the kernel {1}", file.name, code.kernel.name),
                "give the kernel external linkage, and build it again");
  return Error::success();
}

/// The kernel's name in the metadata.
Expected<std::string> symbolFor(StringRef name, const std::set<std::string> &symbols,
                                const Input &file) {
  if (symbols.count(name.str()))
    return name.str();
  std::vector<std::string> matches, names;
  for (const std::string &symbol : symbols) {
    const std::string plain = demangledPart(symbol, &Demangler::getFunctionName);
    names.push_back(plain.empty() ? symbol : plain);
    if (names.back() == name)
      matches.push_back(symbol);
  }
  if (matches.size() == 1)
    return matches.front();
  if (!matches.empty())
    return fail(BCR_ERROR_INVALID_ARGUMENT,
                compose("{0} has {1} kernels named {2}", file.name, matches.size(), quote(name)),
                "name " + listInWords(matches, "or"));
  constexpr size_t mostShown = 8;
  const auto closest = closestSpelling(name, std::vector<StringRef>(names.begin(), names.end()));
  if (names.size() > mostShown) {
    names[mostShown - 1] = compose("{0} more", names.size() - (mostShown - 1));
    names.resize(mostShown);
  }
  return fail(BCR_ERROR_INVALID_ARGUMENT, compose("{0} has no kernel {1}", file.name, quote(name)),
              closest         ? compose("did you mean {0}?", *closest)
              : names.empty() ? "give a file that has kernels"
                              : "name one of its kernels: " + listInWords(names));
}

} // namespace

Expected<std::vector<KernelCode>> findKernel(const Input &file, StringRef name) {
  Bundle bundle{{{"", *file.contents}}};
  if (isBundle(*file.contents))
    if (Error error = readBundle(*file.contents, file.name).moveInto(bundle))
      return error;
  std::vector<CodeObjectFacts> objects;
  std::set<std::string> symbols;
  for (const BundleEntry &entry : bundle.entries) {
    if (Error error = readCodeObject(entry.contents, file.name).moveInto(objects.emplace_back()))
      return error;
    for (const KernelFacts &kernel : objects.back().kernels)
      symbols.insert(kernel.name);
  }
  Expected<std::string> symbol = symbolFor(name, symbols, file);
  if (!symbol)
    return symbol.takeError();

  std::vector<KernelCode> found;
  for (const auto &[entry, object] : llvm::zip(bundle.entries, objects)) {
    const auto kernel = llvm::find_if(
        object.kernels, [&](const KernelFacts &each) { return each.name == *symbol; });
    if (kernel == object.kernels.end())
      continue;
    const bool isWholeFile = entry.contents.data() == file.contents->data();
    found.push_back({isWholeFile ? file.contents : std::make_shared<std::string>(entry.contents),
                     object, *kernel});
    if (Error error = checkLoadable(found.back(), file))
      return error;
  }
  return found;
}

std::vector<std::string> parameterTypesOf(const std::string &symbol) {
  const std::string list = demangledPart(symbol, &Demangler::getFunctionParameters);
  if (list.size() <= StringRef("()").size())
    return {};
  std::vector<std::string> types(1);
  int depth = 0;
  for (const char letter : StringRef(list).drop_front().drop_back()) {
    depth += StringRef("(<[{").contains(letter) - StringRef(")>]}").contains(letter);
    if (letter == ',' && depth == 0)
      types.emplace_back();
    else if (letter != ' ' || !types.back().empty())
      types.back() += letter;
  }
  return types;
}

} // namespace bcresolve
