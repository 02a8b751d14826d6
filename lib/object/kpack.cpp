#include "object/kpack.h"

#include <llvm/BinaryFormat/MsgPackReader.h>

namespace bcresolve {

Expected<std::vector<std::string>> readKpackPaths(StringRef section) {
  using llvm::msgpack::Type;
  // Item by item: LLVM's Document aborts on some of the types that a damaged file may have.
  llvm::msgpack::Reader reader(section);
  llvm::msgpack::Object item;
  const auto next = [&] { return llvm::expectedToOptional(reader.read(item)).value_or(false); };
  std::vector<std::string> paths;
  while (paths.empty() && next()) {
    if (item.Kind != Type::String || item.Raw != "kpack_search_paths" || !next() ||
        item.Kind != Type::Array)
      continue;
    for (size_t left = item.Length; left > 0 && next() && item.Kind == Type::String; --left)
      paths.push_back(item.Raw.str());
  }
  if (paths.empty())
    return llvm::createStringError(kpackSection + " names no archive");
  return paths;
}

} // namespace bcresolve
