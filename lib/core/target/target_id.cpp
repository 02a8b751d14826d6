#include "target/target_id.h"

#include "support/options.h"
#include "target/products.h"

#include <llvm/ADT/STLExtras.h>

namespace bcresolve {
namespace {

constexpr size_t maxTargetLength = 256;

Error malformed(StringRef text, StringRef reason, std::string fix) {
  return fail(BCR_ERROR_INVALID_TARGET, compose("{0} is not a target: {1}", quote(text), reason),
              std::move(fix));
}

/// A file may start with a byte order mark, and text from a web page may have no-break spaces.
StringRef withoutPadding(StringRef text) {
  constexpr const char *noBreakSpace = "\xC2\xA0";
  text.consume_front(byteOrderMark);
  do
    text = text.trim();
  while (text.consume_front(noBreakSpace) || text.consume_back(noBreakSpace));
  return text;
}

/// Drops "amdgcn-amd-amdhsa--", with or without an offload bundle's "hipv4-" before it.
StringRef withoutTriple(StringRef id) {
  for (const char *bundleKind : {"hipv4-", "hip-", "openmp-"})
    if (id.contains("-amdhsa-") && id.consume_front(bundleKind))
      break;
  // After LLVM 22 the architecture is "amdgpu", and may have a version, as in "amdgpu9.00".
  const auto [architecture, rest] = id.split("-amd-amdhsa-");
  if (!rest.empty() && (architecture == "amdgcn" || startsWith(architecture, "amdgpu"))) {
    id = rest;
    id.consume_front("unknown");
    id.consume_front("-");
  }
  return id;
}

std::string processorAdvice(StringRef name) {
  if (name == "native")
    return "leave out the target: the default is this machine's GPUs";
  if (const auto suggestion = suggestProcessor(name))
    return compose("did you mean {0}?", *suggestion);
  if (const std::vector<std::string> products = nearestProducts(name); !products.empty())
    return compose("did you mean {0}?", listInWords(products, "or"));
  return compose("name a processor such as gfx90a, gfx1100 or gfx908:sramecc+:xnack-{0}",
                 currentFrontEnd() == FrontEnd::Command
                     ? ";\n`bcresolve targets` lists them, and `bcresolve doctor` shows yours"
                     : "");
}

Error addFeature(TargetId &target, StringRef feature, StringRef text) {
  const std::string &processor = target.processor.name;
  StringRef name = feature;
  const bool on = name.consume_back("+");
  const bool hasSign = on || name.consume_back("-");
  if (name != "xnack" && name != "sramecc")
    return malformed(text, compose("{0} is not a feature", quote(feature)),
                     "the features are sramecc and xnack, as in gfx908:sramecc+:xnack-");
  if (!hasSign)
    return malformed(text, compose("{0} has no sign", name),
                     compose("write {0}+ or {0}-, or leave it out to suit both", name));

  const bool isXnack = name == "xnack";
  if (!(isXnack ? target.processor.hasXnack : target.processor.hasSramEcc))
    return malformed(text, compose("{0} has no {1} setting", processor, name),
                     compose("leave out :{0}", feature));
  std::optional<bool> &setting = isXnack ? target.xnack : target.sramEcc;
  if (setting)
    return malformed(text, compose("{0} is given twice", name), "give each feature once");
  setting = on;
  return Error::success();
}

std::string featureSuffix(const char *name, std::optional<bool> setting) {
  return setting ? compose(":{0}{1}", name, *setting ? "+" : "-") : "";
}

} // namespace

std::string TargetId::str() const {
  return processor.name + featureSuffix("sramecc", sramEcc) + featureSuffix("xnack", xnack);
}

bool TargetId::runsOn(const TargetId &device) const {
  const auto agree = [](std::optional<bool> code, std::optional<bool> hardware) {
    return !code || !hardware || code == hardware;
  };
  return (processor.name == device.processor.name || processor.name == device.processor.family) &&
         agree(sramEcc, device.sramEcc) && agree(xnack, device.xnack);
}

Expected<TargetId> parseTargetId(StringRef text) {
  if (text.size() > maxTargetLength)
    return malformed(text.take_front(40), compose("it is over {0} bytes long", maxTargetLength),
                     processorAdvice(""));
  std::string lowered = withoutPadding(text).lower();
  const bool isId = StringRef(lowered).contains("gfx");
  const std::string name = StringRef(lowered).split(':').first.str();
  if (StringRef(lowered).find_first_of(isId ? ",; \t\n" : ",;\n") != StringRef::npos)
    return malformed(text, "it is a list, or has a space in it",
                     "give one target at a time, as one word: gfx90a:xnack-");
  if (const StringRef processor = isId ? "" : processorOfProduct(name); !processor.empty())
    lowered.replace(0, name.size(), processor.str());
  if (StringRef(lowered).contains("amdgcnspirv") || startsWith(lowered, "spirv"))
    return malformed(text, "it is SPIR-V, which the runtime links when it loads the code",
                     "link no device library to SPIR-V, or name a processor such as gfx90a");
  const std::vector<StringRef> parts = splitAt(withoutTriple(lowered), ':');
  std::optional<Processor> processor = findProcessor(parts.front());
  if (!processor)
    return malformed(text, parts.front().empty() ? "it names no processor" : "no such processor",
                     processorAdvice(parts.front()));

  TargetId target{std::move(*processor)};
  for (StringRef feature : llvm::drop_begin(parts))
    if (Error error = addFeature(target, feature, text))
      return error;
  return target;
}

} // namespace bcresolve
