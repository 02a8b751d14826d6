#include "source/hip_header.h"

#include "protocol/source_messages.h"
#include "source/header_faults.h"
#include "support/system.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Endian.h>

#include <regex>

namespace bcresolve::source {
namespace {

/// From the symbol to the end of its section; empty if there is none.
StringRef bytesAt(const llvm::object::ELF64LEObjectFile &file, StringRef name) {
  for (const llvm::object::ELFSymbolRef &symbol : file.getDynamicSymbolIterators()) {
    if (llvm::expectedToOptional(symbol.getName()) != name)
      continue;
    const auto section = llvm::expectedToOptional(symbol.getSection());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    if (section && *section != file.section_end() && address)
      return llvm::expectedToOptional((*section)->getContents())
          .value_or("")
          .substr(*address - (*section)->getAddress());
  }
  return {};
}

std::string versionMacros(StringRef realPath) {
  std::string text;
  for (const auto &[part, number] :
       llvm::zip(std::array{"MAJOR", "MINOR", "PATCH"}, hipVersionOf(realPath)))
    text += compose("#define HIP_VERSION_{0} {1}\n", part, number);
  return text + "#define HIP_VERSION "
                "(HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)\n";
}

/// The header has a few of std's traits, and 64-bit integers of other types than glibc's. So that a
/// source can still include the real ones, its traits go where std's own would hide them.
std::string makeRoomForStandardHeaders(const std::string &text) {
  return "namespace __hip_std {}\nnamespace std { using namespace ::__hip_std; }\n" +
         std::regex_replace(text, std::regex(R"((namespace )std\b|\bstd(::))"), "$1__hip_std$2") +
         (StringRef(text).contains("\ntypedef unsigned long long uint64_t;\ntypedef signed int")
              ? R"(
#define _BITS_STDINT_INTN_H
#define _BITS_STDINT_UINTN_H
#undef __INT64_TYPE__
#define __INT64_TYPE__ long long
#undef __UINT64_TYPE__
#define __UINT64_TYPE__ unsigned long long
typedef signed char int8_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
)"
              : "\n");
}

/// In a header from before gfx12, __smid would read gfx9's register there. It has gfx11's.
std::string teachGfx12(const std::string &text) {
  return StringRef(text).contains("__GFX12__")
             ? text
             : std::regex_replace(text, std::regex(R"(defined ?\(__GFX11__\))"),
                                  "(defined(__GFX11__) || defined(__GFX12__))");
}

} // namespace

Expected<std::string> readHipHeader(StringRef path) {
  const System system({});
  Expected<std::unique_ptr<llvm::MemoryBuffer>> contents = system.read(path);
  if (!contents)
    return contents.takeError();
  if (path.ends_with(".h"))
    return (*contents)->getBuffer().str();
  const auto file = llvm::expectedToOptional(llvm::object::ELF64LEObjectFile::create(**contents));
  const StringRef size = file ? bytesAt(*file, "__hipRTC_header_size") : "";
  if (size.size() < sizeof(uint32_t))
    return fail(BCR_ERROR_DAMAGED_LIBRARY, compose("{0} does not hold HIP's header", quote(path)),
                "reinstall HIP");
  const StringRef text = bytesAt(*file, "__hipRTC_header")
                             .take_front(llvm::support::endian::read32le(size.data()))
                             .rtrim('\0');
  return versionMacros(system.realPath(path)) +
         makeRoomForStandardHeaders(teachGfx12(withKnownFaultsCured(text.str())));
}

} // namespace bcresolve::source
